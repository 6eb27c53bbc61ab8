"""The span of a frame's own clause, which lets its row be read without the rest of the sentence."""

from papeles.document import Frame, Sentence
from papeles.syntax.trees import PUNCTUATION_TAGS, get_children

_LINKING_TAGS = PUNCTUATION_TAGS | {"c", "CCONJ", "SCONJ", "s", "ADP"}
_PAIRED_MARKS = (("«", "»"), ("“", "”"), ("(", ")"), ("¿", "?"))


def find_clause_span(frame: Frame, sentence: Sentence) -> tuple[int, int]:
    """Return the offsets that cover the verb group and the arguments, but no other predicate that lies between them."""
    tokens, children = sentence.tokens, get_children(sentence.tokens)
    start, end = frame.start, frame.end
    for number in children[frame.token]:  # negation, clitics and auxiliaries
        token = tokens[number - 1]
        if number < frame.token and not children[number] and token.pos not in _LINKING_TAGS and not token.elliptic:
            start = min(start, token.start)

    phrases = [phrase for argument in frame.arguments for phrase in (argument, argument.referent) if phrase]
    spans = sorted((phrase.start, phrase.end) for phrase in phrases if phrase.start is not None and phrase.end)
    others = [other.start for other in sentence.frames if other is not frame and not other.nominal]
    for first, last in reversed(spans):
        if sentence.start <= first < start and not any(last <= offset < start for offset in others):
            start = first
    for first, last in spans:
        if end < last <= sentence.end and not any(end <= offset < first for offset in others):
            end = last

    text, first, last = sentence.text, start - sentence.start, end - sentence.start
    for opening, closing in _PAIRED_MARKS:
        balance = text.count(opening, first, last) - text.count(closing, first, last)
        first -= balance < 0 and text.endswith(opening, 0, first)
        last += balance > 0 and text.startswith(closing, last)
    return first + sentence.start, last + sentence.start
