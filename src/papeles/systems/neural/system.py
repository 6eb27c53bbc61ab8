"""The `neural` system: from raw text or given tokens to sentences with trees and frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice, pairwise

import msgspec
import numpy as np
from msgspec.structs import replace

from papeles.document import NO_FEATURES, Document, Layer, Sentence, Token
from papeles.errors import MAX_SENTENCE_WORDS, FormatError
from papeles.shards import iter_shards
from papeles.systems.base import Parse, System, replace_tree
from papeles.systems.model_file import ModelFile
from papeles.systems.neural.analysis import Analysis, SentenceInput
from papeles.systems.neural.casing import Caser
from papeles.systems.neural.framing import Framer
from papeles.systems.neural.link_model import LinkModel
from papeles.systems.neural.runtime import Runtime
from papeles.systems.neural.settings import Settings
from papeles.systems.neural.vocabulary import get_token_words, list_possible_labels
from papeles.text.languages import detect_foreign_sentences, smooth_languages
from papeles.text.sentences import Words, split_sentences


class NeuralSystem(System):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        self.settings = msgspec.convert(file.manifest.settings, Settings)
        self.runtime = Runtime(self.settings, file.parts)
        self.vocabulary = self.runtime.vocabulary
        self.refuses_foreign = bool(self.settings.languages)
        self.framer = Framer(self.runtime)
        self.restore_case = Caser(self.vocabulary.capitalised, self.runtime.words.is_known)
        self.link_model = LinkModel(file.parts["links"]) if "links" in file.parts else None

    @cached_property
    def _distant_roles(self) -> Callable[[Sequence[Sentence]], list[Sentence]]:
        from papeles.systems.distant_roles import DistantRoles

        return DistantRoles(self.file.parts["distant"])

    def _add_distant_roles(self, parses: list[Parse]) -> list[Parse]:
        if not self.file.parts.get("distant") or not parses:
            return parses
        sentences = self._distant_roles([parse.sentence for parse in parses])
        return [parse._replace(sentence=sentence) for parse, sentence in zip(parses, sentences, strict=True)]

    def read(self, texts: Sequence[str], offsets: Sequence[int], language: str | None = None) -> list[list[Sentence]]:
        return [[parse.sentence for parse in parses] for parses in self.parse_texts(texts, offsets, language)]

    def label(self, sentences: Sequence[Sentence], language: str | None = None) -> list[Sentence]:
        return [parse.sentence for parse in self.parse_tokens([[sentence] for sentence in sentences], language)]

    def parse_texts(self, texts: Sequence[str], offsets: Sequence[int], language: str | None) -> list[list[Parse]]:
        """Analyse passages that start at `offsets`. A sentence in another language gets tokens and no more."""
        passages = [list(split_sentences(text)) for text in texts]
        inputs = [
            [SentenceInput(self.restore_case(s.words), language=language) for s in passage] for passage in passages
        ]
        analyses = iter(self._analyse_passages(inputs))
        return [
            self._add_distant_roles([self._build_from_text(text, offset, words, next(analyses)) for words in passage])
            for text, offset, passage in zip(texts, offsets, passages, strict=True)
        ]

    def parse_tokens(self, passages: Sequence[Sequence[Sentence]], language: str | None) -> list[Parse]:
        """Analyse passages of sentences that have their tokens, and return the sentences in one list."""
        analyses = self._analyse_passages([[self.build_input(s, language) for s in passage] for passage in passages])
        return self._add_distant_roles([*map(self._build_from_tokens, chain(*passages), analyses, strict=True)])

    def _analyse_passages(self, passages: list[list[SentenceInput]]) -> list[Analysis | None]:
        """Identify each sentence's language in view of its passage, and refuse those in none of the model's."""
        languages, refusals = self.settings.languages, [self._find_refusals(passage) for passage in passages]
        kept = [
            [s for s, refused in zip(*pair, strict=True) if not refused]
            for pair in zip(passages, refusals, strict=True)
        ]
        inputs = self.runtime.add_contexts(kept, self.threads)
        analyses, corrections = self.runtime(inputs), {}
        for first, end in pairwise(accumulate(map(len, kept), initial=0)):
            if len({analysis.language for analysis in analyses[first:end]}) > 1:
                scores = [analysis.language_scores for analysis in analyses[first:end]]
                choices = smooth_languages(scores, [len(sentence.words) for sentence in inputs[first:end]])
                for index, choice in enumerate(choices, first):
                    if analyses[index].language != languages[choice]:
                        corrections[index] = inputs[index]._replace(language=languages[choice])
        for index, analysis in zip(corrections, self.runtime(list(corrections.values())), strict=True):
            analyses[index] = analysis
        remaining = iter(analyses)
        return [None if is_refused else next(remaining) for is_refused in chain.from_iterable(refusals)]

    def _find_refusals(self, passage: list[SentenceInput]) -> list[bool]:
        """A sentence whose language or predicates are given is never refused."""
        if not self.refuses_foreign or any(s.language or s.predicates is not None for s in passage):
            return [False] * len(passage)
        return detect_foreign_sentences(
            [s.words for s in passage], self.runtime.words.is_known, self.settings.languages
        )

    def _build_from_text(self, text: str, offset: int, words: Words, analysis: Analysis | None) -> Parse:
        spans = words.spans
        sentence_text, start = text[spans[0][0] : spans[-1][1]], spans[0][0] + offset
        if analysis is None:
            tokens = [Token(text[a:b], a + offset, b + offset) for a, b in spans]
            return Parse(Sentence(sentence_text, start, tuple(tokens), split=words.split))
        if len(analysis.starts) < len(spans):
            bounds = pairwise([*analysis.starts, len(spans) + 1])
            spans = [(spans[first - 1][0], spans[after - 2][1]) for first, after in bounds]
        tags, labels = map(self.runtime.tags.__getitem__, analysis.tags), self.vocabulary.labels
        columns = zip(spans, analysis.lemmas, tags, analysis.heads, analysis.labels, strict=True)
        tokens = [
            Token(text[a:b], a + offset, b + offset, lemma, pos, feats, head, labels[label][0])
            for (a, b), lemma, (pos, feats), head, label in columns
        ]
        sentence = Sentence(sentence_text, start, tuple(tokens), language=analysis.language, split=words.split)
        return self.framer.add_frames(sentence, analysis)

    def _build_from_tokens(self, sentence: Sentence, analysis: Analysis | None) -> Parse:
        if analysis is None:
            missing = [None] * len(sentence.tokens)
            return Parse(replace(replace_tree(sentence, missing, missing), language=None))
        tokens = []
        for token, tag, lemma in zip(sentence.tokens, analysis.tags, analysis.lemmas, strict=True):
            pos, feats = self.runtime.tags[tag]
            if token.pos == "_":
                token = replace(token, pos=pos, feats=token.feats or (NO_FEATURES if token.elliptic else feats))
            tokens.append(replace(token, lemma=lemma) if token.lemma == "_" and not token.elliptic else token)
        tagged = replace(sentence, tokens=tuple(tokens), language=analysis.language or sentence.language)
        parsed = replace_tree(tagged, analysis.heads, (self.vocabulary.labels[label][0] for label in analysis.labels))
        with_nouns = Layer.NOUNS in sentence.layers or Layer.PREDICATES not in sentence.layers
        return self.framer.add_frames(parsed, analysis, with_nouns)

    def complete_treebank(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield the documents that have trees and no roles, with this model's roles."""
        incomplete = (d for d in documents if not any(Layer.ROLES in sentence.layers for sentence in d.sentences))
        for shard in iter_shards(incomplete):
            labelled = iter(self.add_roles([sentence for document in shard for sentence in document.sentences]))
            for document in shard:
                yield replace(document, sentences=tuple(islice(labelled, len(document.sentences))), model=self.name)

    def add_roles(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Label a treebank that has trees and no roles, with only the roles that fit its relations. Its names stay."""
        labels = self.vocabulary.labels
        penalties: dict[tuple[str, str | None], np.ndarray] = {}
        inputs = []
        for sentence in sentences:
            keys = [(token.relation or "_", token.extra.get("adjunct")) for token in sentence.tokens]
            for key in set(keys).difference(penalties):
                is_possible = np.isin(np.arange(len(labels)), list_possible_labels(labels, *key, True))
                penalties[key] = np.where(is_possible, 0, -1e3)
            heads, allowed = [t.head or 0 for t in sentence.tokens], np.array([penalties[k] for k in keys], np.float32)
            inputs.append([self.build_input(sentence, sentence.language)._replace(heads=heads, allowed=allowed)])
        analyses = self.runtime(self.runtime.add_contexts(inputs, self.threads))
        parses = map(self.framer.add_frames, sentences, analyses, strict=True)
        return [
            replace(parse.sentence, names=given.names) if Layer.NAMES in given.layers else parse.sentence
            for given, parse in zip(sentences, parses, strict=True)
        ]

    def build_input(self, sentence: Sentence, language: str | None) -> SentenceInput:
        words: list[str] = []
        starts = []
        for token in sentence.tokens:
            starts.append(len(words) + 1)
            words += get_token_words(token)
        if len(words) > MAX_SENTENCE_WORDS:
            raise FormatError(f"{sentence.origin}: the sentence's tokens hold more than {MAX_SENTENCE_WORDS} words")
        verbs = [starts[frame.token - 1] for frame in sentence.frames if not frame.nominal]
        predicates = verbs if Layer.PREDICATES in sentence.layers else None
        return SentenceInput(self.restore_case(words), starts, predicates, Layer.ELLIPSIS in sentence.layers, language)
