"""The verb lexicon: the sets of numbered arguments that each verb takes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from papeles.syntax.frames import get_argument_number

MIN_OCCURRENCES = 20  # a rarer verb may take roles that the corpus does not show

type Entries = dict[str, list[list[str]]]


class VerbLexicon:
    def __init__(self, entries: Entries, complete: Iterable[str]) -> None:
        """`complete` lists the verbs whose entries are assumed to have all their roles."""
        self.entries, self.complete = entries, sorted(complete)
        self.allowed = {lemma: {role for frame in entries[lemma] for role in frame} for lemma in self.complete}
        self.compute_overlap = lru_cache(maxsize=1 << 16)(self._compute_overlap)

    @classmethod
    def induce(cls, occurrences: Iterable[tuple[str, Sequence[str]]]) -> VerbLexicon:
        """Build a lexicon from `occurrences`: the lemma and the roles of each predicate in a corpus."""
        frames: dict[str, Counter[frozenset[str]]] = defaultdict(Counter)
        for lemma, roles in occurrences:
            frames[lemma][select_numbered_roles(roles)] += 1
        entries = {lemma: [sorted(frame) for frame in counts] for lemma, counts in frames.items()}
        return cls(entries, (lemma for lemma, counts in frames.items() if counts.total() >= MIN_OCCURRENCES))

    def _compute_overlap(self, lemma: str, roles: frozenset[str]) -> tuple[float, float, float]:
        """Return precision, recall and F1 against the verb's most similar frame."""
        best = (0.0, 0.0, 0.0)
        for frame in self.entries.get(lemma, ()):
            shared = len(roles.intersection(frame))
            f1 = 2 * shared / (len(roles) + len(frame)) if roles or frame else 1.0
            if f1 > best[2]:
                best = (shared / len(roles) if roles else 1.0, shared / len(frame) if frame else 1.0, f1)
        return best


def select_numbered_roles(roles: Iterable[str]) -> frozenset[str]:
    return frozenset(role for role in roles if get_argument_number(role) is not None)
