"""Build a vocabulary from a corpus."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from papeles.document import Layer, Sentence
from papeles.syntax.frames import remove_nominal_frames
from papeles.systems.labels import get_joint_labels
from papeles.systems.neural.casing import list_capitalised_words
from papeles.systems.neural.settings import Settings
from papeles.systems.neural.vocabulary import ROOT, Vocabulary, get_token_words, list_word_features
from papeles.training.noise_augmentation import remove_accents

MIN_WORD_COUNT, MIN_AFFIX_TYPES = 3, 6
_EMPTY = Vocabulary([""], [], [], [("", "")], [], [""])


def _select_features(words: Iterable[str], max_count: int) -> set[str]:
    """Keep the commonest words and affixes. An affix counts once for each word that has it."""
    counts: Counter[str] = Counter()
    for word, count in Counter(words).items():
        whole_word, *affixes = list_word_features(word)
        counts[whole_word] += count
        counts.update(affixes)
    ratios = {name: n / (MIN_WORD_COUNT if name[0] == "w" else MIN_AFFIX_TYPES) for name, n in counts.items() if name}
    kept = {name for name in sorted(ratios, key=ratios.__getitem__, reverse=True)[:max_count] if ratios[name] >= 1}
    return kept | {list_word_features(special)[0] for special in (ROOT, "")}


def build_vocabulary(sentences: Sequence[Sentence], settings: Settings, start: Vocabulary | None) -> Vocabulary:
    """Keep all of `start`, the vocabulary of the model that training starts from."""
    start = start or _EMPTY
    sentence_words = [[word for token in s.tokens for word in get_token_words(token) if word] for s in sentences]
    words = [word for own in sentence_words for word in own]
    sample = words[:: round(2 / settings.damaged)] if settings.damaged else []
    words += [new for old, new in zip(sample, remove_accents(sample, random.Random(0)), strict=True) if new != old]
    verbal = [*map(remove_nominal_frames, sentences)]
    predicates = [(frame, s.tokens[frame.token - 1]) for s in verbal for frame in s.frames]

    tags = sorted({(t.pos, str(t.feats)) for s in sentences for t in s.tokens}.union(start.tags))
    predicate_tags = {(t.pos, str(t.feats)) for _, t in predicates} | {start.tags[n] for n in start.predicate_tags}
    labels = {label for s in verbal if Layer.ROLES in s.layers for label in get_joint_labels(s)}
    labels |= {("suj", a.role) for frame, _ in predicates for a in frame.arguments if a.span is None}
    labels |= {(t.relation or "_", "") for s in sentences for t in s.tokens}
    # A list of one language's nouns would teach that another's take no roles.
    lists_nouns = {s.language for s in sentences} == {s.language for s in sentences if Layer.NOUNS in s.layers}
    framed = Counter(s.tokens[f.token - 1].lemma for s in (sentences if lists_nouns else verbal) for f in s.frames)
    lemmas = {lemma for lemma, count in framed.items() if count >= 2}
    noun_roles = {a.role for s in sentences for frame in s.frames if frame.nominal for a in frame.arguments}
    capitalised = {word.lower(): word for word in [*list_capitalised_words(sentence_words), *start.capitalised]}
    present = {layer for layers in {s.layers for s in sentences} for layer in layers} | set(start.learned)
    return Vocabulary(
        features=sorted(_select_features(words, settings.max_features).union(start.features)),
        tags=tags,
        predicate_tags=[number for number, tag in enumerate(tags) if tag in predicate_tags],
        labels=sorted(labels.union(start.labels)),
        senses=sorted({frame.sense for frame, _ in predicates if frame.sense is not None}.union(start.senses)),
        lemmas=sorted(lemmas.union(start.lemmas)),
        noun_roles=sorted(noun_roles.union(start.noun_roles, [""])),
        capitalised=sorted(capitalised.values()),
        languages=list(settings.languages),
        layers=[str(layer.name) for layer in Layer.NAMES | Layer.NOUNS if layer in present],
    )
