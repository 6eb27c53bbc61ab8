"""Put the network's decisions on a parsed sentence: its frames and names."""

import re
from functools import lru_cache
from operator import attrgetter

from msgspec.structs import replace

from papeles.document import Argument, Frame, Layer, Name, Sentence, Token
from papeles.syntax.frames import FrameBuilder, Predicate, replace_frames
from papeles.syntax.trees import SUBJECTS
from papeles.systems.base import Parse
from papeles.systems.neural.analysis import Analysis, Verb
from papeles.systems.neural.runtime import Runtime
from papeles.text.nouns import verb_behind
from papeles.text.paradigms import LANGUAGES
from papeles.text.words import split_token

_LOOSE_END = re.compile(r"(?:\s+(?:del?s?|d['’]|l[ao]s?|el|les|y|i|en|para|per|a))+$")


class Framer:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.labels, self.senses = runtime, runtime.vocabulary.labels, runtime.vocabulary.senses
        self.roles = [role.split("|") if role else [] for _, role in self.labels]
        self.are_subjects = [relation in SUBJECTS for relation, _ in self.labels]
        self.has_roles = any(self.roles)
        self.layers = Layer.PREDICATES | Layer.ROLES | (runtime.vocabulary.learned & (Layer.NAMES | Layer.NOUNS))
        self.find_participle_verb = lru_cache(maxsize=1 << 12)(self._find_participle_verb)

    def add_frames(self, sentence: Sentence, analysis: Analysis, with_nouns: bool = True) -> Parse:
        if not self.has_roles:
            return Parse(replace_frames(sentence, [Predicate(frame.token, frame.lemma) for frame in sentence.frames]))
        builder, tokens = FrameBuilder(sentence), sentence.tokens
        subjects: dict[int, Argument] = {}
        frames = [self.build_verb_frame(builder, analysis, verb, subjects) for verb in analysis.verbs]
        if with_nouns and analysis.noun_arguments:
            frames = sorted(frames + self.build_noun_frames(builder, analysis), key=attrgetter("token"))
        names = tuple([_build_name(tokens[number - 1], kind) for number, kind in analysis.names])
        layers = sentence.layers | self.layers
        layers = layers if with_nouns else layers & ~Layer.NOUNS
        return Parse(replace(sentence, frames=tuple(frames), layers=layers, names=names), analysis.states, subjects)

    def build_verb_frame(
        self, builder: FrameBuilder, analysis: Analysis, verb: Verb, implicit_subjects: dict[int, Argument]
    ) -> Frame:
        """If the verb has no subject, the one that it would have is added to `implicit_subjects`."""
        number, sentence = verb.token, builder.sentence
        token, children = sentence.tokens[number - 1], builder.children[number]
        arguments = [
            builder.build_argument(number, role, child, analysis.scores[child - 1])
            for child in children
            for role in self.roles[analysis.labels[child - 1]]
        ]
        has_subject = any(self.are_subjects[analysis.labels[child - 1]] for child in children)
        if not has_subject and Layer.ELLIPSIS not in sentence.layers:
            if verb.subject and builder.get_agreement(number)[0]:
                role = self.labels[verb.subject][1]
                arguments.insert(0, builder.build_argument(number, role, None, verb.subject_score))
            elif role := self.labels[verb.likeliest_subject][1]:
                implicit_subjects[number] = builder.build_argument(number, role, None, verb.likeliest_score)
        lemma = (
            self.find_participle_verb(token.text, token.lemma, sentence.language) if token.pos == "a" else token.lemma
        )
        sense = self.senses[verb.sense] if self.senses else None
        return Frame(token.text, token.start, token.end, number, lemma, sense, arguments=tuple(arguments), verb=lemma)

    def _find_participle_verb(self, text: str, lemma: str, language: str | None) -> str:
        """The treebanks lemmatise many participles as adjectives."""
        if language and language in self.runtime.settings.languages:
            return self.runtime.lemmatiser("_".join(split_token(text)), "v", "mood=pastparticiple", language)
        return lemma

    def build_noun_frames(self, builder: FrameBuilder, analysis: Analysis) -> list[Frame]:
        """In Spanish and Catalan, only a noun with a verb behind it has a frame."""
        arguments: dict[int, list[Argument]] = {}
        for child, role in analysis.noun_arguments:
            noun = analysis.heads[child - 1]
            arguments.setdefault(noun, []).append(builder.build_argument(noun, role, child, analysis.scores[child - 1]))
        frames, language = [], builder.sentence.language
        for number, own in arguments.items():
            token = builder.tokens[number - 1]
            verb = verb_behind(token.lemma, language) if language in LANGUAGES else token.lemma
            if verb:
                where = (token.text, token.start, token.end, number)
                frames.append(Frame(*where, token.lemma, arguments=tuple(own), verb=verb, nominal=True))
        return frames


def _build_name(token: Token, kind: str) -> Name:
    """A name that the network cut short, as in `el Senado del` `Perú`, does not keep its last preposition."""
    text = _LOOSE_END.sub("", token.text) if " " in token.text else token.text
    return Name(text, token.start, token.start + len(text), kind)
