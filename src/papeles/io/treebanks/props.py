"""CoNLL-2005 props: a column of target verbs, then a column of spans for each. It has no words."""

from collections.abc import Iterator

from papeles.document import Document, Features, Frame, Layer, Sentence, Token
from papeles.files import Source
from papeles.io import common
from papeles.io.treebanks.brackets import format_roles, read_roles
from papeles.io.treebanks.columns import join_rows, read_blocks
from papeles.syntax.ellipsis import insert_elliptic_tokens
from papeles.syntax.frames import Predicate, Role, replace_frames

WORDLESS = Features(wordless="yes")


def read(source: Source) -> Iterator[Document]:
    for block in read_blocks(source, allow_comments=False):
        token_count = len(block.rows)
        tokens = tuple(Token("-", 2 * index, 2 * index + 1, extra=WORDLESS) for index in range(token_count))
        targets = [Predicate(number, row.cells[0]) for number, row in enumerate(block.rows, 1) if row.cells[0] != "-"]
        sentence = Sentence(" ".join("-" * token_count), 0, tokens, origin=block.origin)
        predicates = read_roles(block, 1, targets, lambda label, span: Role(label, None, None, span))
        annotated = replace_frames(sentence, predicates, Layer.PREDICATES | Layer.ROLES)
        yield common.join_sentences([annotated], block.origin)


def get_target_lemma(sentence: Sentence, frame: Frame) -> str:
    """Return the lemma that the scorer compares. As in the treebanks, a participle has its adjective's lemma."""
    token = sentence.tokens[frame.token - 1]
    return "_".join((token.lemma if token.pos == "a" and token.lemma != "_" else frame.lemma).split())


def _format_rows(sentence: Sentence) -> list[tuple[str, ...]]:
    token_count, lemmas = (
        len(sentence.tokens),
        {frame.token: get_target_lemma(sentence, frame) for frame in sentence.frames},
    )
    targets = [lemmas.get(number, "-") for number in range(1, token_count + 1)]
    return list(zip(targets, *(format_roles(frame, token_count) for frame in sentence.frames), strict=True))


class Writer(common.TreebankWriter):
    def format_sentence(self, sentence: Sentence) -> str:
        return join_rows(_format_rows(insert_elliptic_tokens(sentence)))
