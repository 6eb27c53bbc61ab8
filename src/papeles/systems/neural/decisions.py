"""From the network's scores to its decisions, for many sentences at once.

The reader's scores have a row for each sentence's root and words, sentence after sentence. Once it is known where
tokens start, an array has a row for each root and token, or else for each predicate.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, pairwise, repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from papeles.document import NAME_TYPES
from papeles.systems.neural.analysis import Analysis, Lexeme, SentenceInput, Verb
from papeles.systems.neural.calibration import compute_features
from papeles.systems.neural.kernels import decode_frames, decode_trees
from papeles.text.homographs import HOMOGRAPHS, disambiguate_lemma
from papeles.text.paradigms import LANGUAGES

if TYPE_CHECKING:
    from papeles.systems.neural.runtime import Runtime

_SURE, _CERTAIN, _NEVER = np.float32(2), 20, -1e4  # as logits
_ROOT = Lexeme("", 0, False, 0)
MIN_NOUN_ROLE_PROBABILITY = 0.35  # a probability; half of the F1 is the best threshold for F1


class Decisions:
    def __init__(self, runtime: Runtime, inputs: list[SentenceInput], batches: list[dict[str, np.ndarray]]) -> None:
        """`batches` has the reader's scores for the readings, in their order."""
        self.runtime, self.inputs = runtime, inputs
        self.scores = {
            name: np.concatenate([batch[name].reshape(-1, *batch[name].shape[2:]) for batch in batches])
            for name in batches[0].keys() - {"arcs", "languages", "tags"}
        }
        self.tag_scores = [scores for batch in batches for scores in batch["tags"]]  # a sentence's, left uncopied
        self.best_tags = np.concatenate([batch["tags"].argmax(-1).ravel() for batch in batches])
        self.language_scores = np.concatenate([batch["languages"] for batch in batches])
        known, guesses = runtime.settings.languages, self.language_scores.argmax(-1).tolist()
        self.languages = [r.language or (known[n] if known else None) for r, n in zip(inputs, guesses, strict=True)]
        self.own_languages = [language if language and language in known else "" for language in self.languages]

        self.root_positions = np.array(
            [*accumulate((len(sentence_input.words) + 1 for sentence_input in inputs[:-1]), initial=0)]
        )
        self.positions = self.find_token_starts()
        self.roots = np.searchsorted(self.positions, self.root_positions)
        self.ranges = [slice(*ends) for ends in pairwise([*self.roots.tolist(), len(self.positions)])]
        self.sentences = np.repeat(np.arange(len(inputs)), np.diff(self.roots, append=len(self.positions)))
        self.numbers = np.arange(len(self.positions)) - self.roots[self.sentences]  # of each row's token
        self.starts = self.positions - self.root_positions[self.sentences]  # and its first word

        self.predicate_scores, self.predicates, self.tags = self.choose_predicates_and_tags()
        arcs = [matrix for batch in batches for matrix in batch["arcs"]]
        self.head_numbers, self.arc_confidence, self.span_doubt = decode_trees(
            arcs, self.starts, self.ranges, runtime.decoder
        )
        for rows, sentence_input in zip(self.ranges, inputs, strict=True):
            if sentence_input.heads is not None:
                self.head_numbers[rows][1:] = sentence_input.heads
        self.heads = np.where(self.numbers, self.head_numbers + self.roots[self.sentences], -1)

    def find_token_starts(self) -> np.ndarray:
        """A word that looks like a predicate joins the token before it only if the network is sure."""
        scores = self.scores["starts"] + _SURE * (self.scores["predicates"] > 0)
        scores[self.root_positions + 1] = _CERTAIN
        self.force_given(scores, [sentence_input.starts for sentence_input in self.inputs])
        scores[self.root_positions] = _CERTAIN
        return np.flatnonzero(scores > 0)

    def force_given(self, scores: np.ndarray, given: Sequence[Sequence[int] | None]) -> None:
        """Make the scores certain wherever the answer is given."""
        for root, sentence_input, positions in zip(self.root_positions.tolist(), self.inputs, given, strict=True):
            if positions is not None:
                sentence_scores = scores[root : root + len(sentence_input.words) + 1]
                sentence_scores[:] = -_CERTAIN
                sentence_scores[list(positions)] = _CERTAIN

    def choose_predicates_and_tags(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A predicate takes the best tag that predicates have. A word that no verb has is not tagged as one."""
        runtime = self.runtime
        self.force_given(self.scores["predicates"], [sentence_input.predicates for sentence_input in self.inputs])
        scores, tags = self.scores["predicates"][self.positions], self.best_tags[self.positions]
        likely = np.flatnonzero((scores > 0) & (self.numbers > 0) & bool(len(runtime.predicate_tags)))
        sentences, starts = self.sentences[likely].tolist(), self.starts[likely].tolist()
        may_be = np.fromiter(map(self.may_be_verb, sentences, starts, strict=True), bool)
        tag_scores = np.array([self.tag_scores[n][start] for n, start in zip(sentences, starts, strict=True)])
        predicates, others = likely[may_be], likely[~may_be]
        if len(others):
            tags[others] = np.where(runtime.verb_tags, _NEVER, tag_scores[~may_be]).argmax(-1)
        if len(predicates):
            options = tag_scores[may_be].take(runtime.predicate_tags, 1)
            tags[predicates] = runtime.predicate_tags[options.argmax(-1)]
        return scores, predicates, tags

    def may_be_verb(self, sentence: int, position: int) -> bool:
        sentence_input, language = self.inputs[sentence], self.own_languages[sentence]
        return sentence_input.predicates is not None or self.runtime.can_be_verb(
            sentence_input.words[position - 1], language
        )

    def lemmatize(self, starts: list[int], tags: list[int]) -> tuple[list[str], np.ndarray, np.ndarray, list[int]]:
        """Give the lemmas, their numbers, which are clitics, and the tags as the spellings correct them."""
        lexemes: list[Any] = []
        for sentence_input, language, rows in zip(self.inputs, self.own_languages, self.ranges, strict=True):
            lexemes.append(_ROOT)
            spellings = _join_spellings(sentence_input.words, starts[rows][1:])
            lexemes += map(self.runtime.get_lexeme, spellings, tags[rows][1:], repeat(language))
        lemmas, numbers = [lexeme.lemma for lexeme in lexemes], [lexeme.number for lexeme in lexemes]
        are_clitics, tags = [lexeme.is_clitic for lexeme in lexemes], [lexeme.tag for lexeme in lexemes]
        for row in compress(range(len(lemmas)), map(HOMOGRAPHS.__contains__, lemmas)):
            sentence = self.sentences[row]
            if self.runtime.verb_tags[tags[row]] and (language := self.own_languages[sentence]) in LANGUAGES:
                lemmas[row] = disambiguate_lemma(lemmas[row], self.inputs[sentence].words, starts[row] - 1, language)
                numbers[row] = self.runtime.lemma_numbers.get(lemmas[row], 0)
        return lemmas, np.array(numbers, np.int64), np.array(are_clitics, bool), tags

    def choose_labels_and_subjects(self, clitics: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give each token's label, each predicate's dropped subject, and the scores of the subjects it may have."""
        runtime, label_scores, every = self.runtime, self.scores["labels"], self.scores["subjects"]
        subject_scores = every + _NEVER
        subject_scores[:, 0], subject_scores[:, runtime.subject_labels] = every[:, 0], every[:, runtime.subject_labels]
        has_tokens = np.array([sentence_input.marks_ellipsis for sentence_input in self.inputs])[
            self.sentences[self.predicates]
        ]
        subject_scores[has_tokens, 1:] += _NEVER
        for rows, sentence_input in zip(self.ranges, self.inputs, strict=True):
            if sentence_input.allowed is not None:
                label_scores[rows][1:] += sentence_input.allowed
        both = (label_scores, subject_scores)
        return *decode_frames(both, self.heads, self.predicates, clitics, runtime.slots), subject_scores

    def build_verbs(self, dropped: np.ndarray, scores: np.ndarray) -> list[list[Verb]]:
        subject_labels, count = self.runtime.subject_labels, len(dropped)
        likeliest, shares = np.zeros_like(dropped), np.zeros(count)
        if len(subject_labels):
            options = scores[:, subject_labels]
            likeliest = subject_labels[options.argmax(-1)]
            shares = np.log(_softmax(options).max(-1))
        both = np.concatenate([scores[np.arange(count), dropped], shares])
        calibrated = self.runtime.calibrate(compute_features(both, np.tile(self.predicate_scores[self.predicates], 2)))
        senses = self.scores["senses"].argmax(-1)
        columns = (self.numbers[self.predicates], senses, dropped, calibrated[:count], likeliest, calibrated[count:])
        return self.group_by_sentence(self.predicates, map(Verb, *(column.tolist() for column in columns), strict=True))

    def find_names(self) -> list[list[tuple[int, str]]]:
        if "names" not in self.scores:
            return [[]] * len(self.inputs)
        probabilities = _softmax(self.scores["names"][self.positions])
        named = np.flatnonzero((probabilities[:, 0] < 0.5) & (self.numbers > 0))
        return self.group_choices(named, probabilities[named, 1:].argmax(-1), NAME_TYPES)

    def find_noun_arguments(self, label_scores: np.ndarray, under_predicate: np.ndarray) -> list[list[tuple[int, str]]]:
        """Also put each role's log probability among the tokens' `label_scores`."""
        if "noun_roles" not in self.scores:
            return [[]] * len(self.inputs)
        under_noun = self.runtime.noun_tags[self.tags[self.heads]] & (self.head_numbers > 0)
        asked = np.flatnonzero(under_noun & ~under_predicate)
        probabilities = _softmax(self.scores["noun_roles"][asked])[:, 1:]
        best = probabilities.max(-1, initial=0)
        kept = best > MIN_NOUN_ROLE_PROBABILITY
        label_scores[asked[kept]] = np.log(best[kept])
        return self.group_choices(asked[kept], probabilities[kept].argmax(-1), self.runtime.vocabulary.noun_roles[1:])

    def split_link_states(self) -> list[np.ndarray | None]:
        if "link_states" not in self.scores:
            return [None] * len(self.inputs)
        states = self.scores["link_states"].take(self.positions, 0)
        return [states[rows][1:] for rows in self.ranges]

    def group_choices(self, rows: np.ndarray, choices: np.ndarray, names: Sequence[str]) -> list[list[tuple[int, str]]]:
        numbers = self.numbers[rows].tolist()
        return self.group_by_sentence(rows, zip(numbers, map(names.__getitem__, choices.tolist()), strict=True))

    def group_by_sentence(self, rows: np.ndarray, items: Iterable[Any]) -> list[list[Any]]:
        grouped: list[list[Any]] = [[] for _ in self.inputs]
        for sentence, item in zip(self.sentences[rows].tolist(), items, strict=True):
            grouped[sentence].append(item)
        return grouped

    def build_analyses(self) -> list[Analysis]:
        scores, starts, tags = self.scores, self.starts.tolist(), self.tags.tolist()
        lemmas, lemma_numbers, clitics, tags = self.lemmatize(starts, tags)
        states = {name: scores[name].take(self.positions, 0) for name in ("governors", "dependents")}
        scores |= self.runtime.labeller(self.ranges, self.predicates, **states, heads=self.heads, lemmas=lemma_numbers)
        labels, subjects, subject_scores = self.choose_labels_and_subjects(clitics)
        verbs = self.build_verbs(subjects, subject_scores)

        label_scores = scores["labels"][np.arange(len(labels)), labels]
        under_predicate = np.isin(self.heads, self.predicates, kind="table")
        noun_arguments = self.find_noun_arguments(label_scores, under_predicate)
        of_governor = np.where(under_predicate, self.predicate_scores[self.heads], _CERTAIN)
        calibrated = self.runtime.calibrate(
            compute_features(label_scores, of_governor, self.arc_confidence, self.span_doubt)
        )
        columns = [starts, tags, lemmas, self.head_numbers.tolist(), labels.tolist(), calibrated.tolist()]
        by_token = ([column[rows.start + 1 : rows.stop] for rows in self.ranges] for column in columns)
        by_sentence = (
            self.language_scores.tolist(),
            verbs,
            self.find_names(),
            noun_arguments,
            self.split_link_states(),
        )
        return list(map(Analysis, self.languages, *by_sentence, *by_token, strict=True))


def _softmax(scores: np.ndarray) -> np.ndarray:
    """NumPy is slow along a short last axis, so this works on the transpose."""
    columns = np.ascontiguousarray(scores.T)
    weights = np.exp(columns - columns.max(0))
    return (weights / weights.sum(0)).T


def _join_spellings(words: Sequence[str], starts: list[int]) -> Sequence[str]:
    if len(starts) == len(words):
        return words
    ends = [*starts[1:], len(words) + 1]
    return [words[a - 1] if b == a + 1 else "_".join(words[a - 1 : b - 1]) for a, b in zip(starts, ends, strict=True)]
