"""Give a verb the pronoun that Spanish writes inside it as an argument: the `lo` of `detenerlo`."""

import re

from msgspec.structs import replace

from papeles.components.stage import Stage, each_sentence
from papeles.components.words import get_words
from papeles.document import Argument, Frame, Layer, Sentence
from papeles.syntax.frames import get_argument_number
from papeles.syntax.node import Node, Relation

# The host is an infinitive, or a gerund or an imperative, which then takes an accent.
CLITIC = re.compile(r"(?:[aeiáéí]r|[áéíóú]\w*[aeno])(?:se|me|te|nos|os)?(l[oae]s?)$", re.IGNORECASE)
_ENDINGS = ("lo", "la", "le", "los", "las", "les")


def _add_clitic(frame: Frame, sentence: Sentence) -> Frame:
    """`lo` is the patient. So is `le` (`ayudarle`), unless the verb has one: then it is the addressee."""
    verb, match = Node(sentence.tokens, frame.token), CLITIC.search(frame.text)
    if not match or frame.nominal or verb.feats.get("mood") not in ("infinitive", "gerund", "imperative"):
        return frame
    clitic, filled = match[1], [get_argument_number(argument.role) for argument in frame.arguments]
    is_dative = clitic[1] == "e"
    role = "arg2-ben" if is_dative and 1 in filled else "arg1-pat"
    is_doubled = is_dative and verb.find_child(Relation.INDIRECT_OBJECT)
    if get_argument_number(role) in filled or is_doubled or frame.lemma in get_words("without_patient"):
        return frame
    argument = Argument(role, person="3", number="pl" if clitic.endswith("s") else "sg", clitic=clitic)
    return replace(frame, arguments=(*frame.arguments, argument))


def _add_clitics(sentence: Sentence) -> tuple[Frame, ...]:
    return tuple(
        [_add_clitic(frame, sentence) if frame.text.endswith(_ENDINGS) else frame for frame in sentence.frames]
    )


CLITICS = Stage(needs=Layer.ROLES, gives=Layer.NONE, run=each_sentence(_add_clitics))
