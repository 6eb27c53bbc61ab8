"""Move a whole sentence, with its frames, between AnCora's tokens and UD's words."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import batched, chain
from operator import attrgetter

from msgspec.structs import replace

from papeles.document import Argument, Document, Frame, Layer, Sentence, Token
from papeles.syntax.frames import Predicate, replace_frames
from papeles.syntax.node import Node, iter_nodes
from papeles.syntax.ud.scheme import ANCORA, detect_scheme
from papeles.syntax.ud.trees import ConvertedTree, SplitSentence, convert_trees
from papeles.syntax.ud.words import Word, WordsByToken, find_gap_words, remove_markup, split_tokens

_BATCH_SIZE = 12  # sentences; the arrays of a larger batch do not fit in a processor's cache


def convert_to_ud(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Convert each sentence that is parsed in AnCora's scheme, and yield any other as it is. Offsets do not change."""
    for batch in batched(sentences, _BATCH_SIZE, strict=False):
        splits = {index: _split_sentence(s) for index, s in enumerate(batch) if detect_scheme(s) == ANCORA}
        trees = dict(zip(splits, convert_trees(list(splits.values())), strict=True))
        for index, sentence in enumerate(batch):
            comments = tuple((0, note) for _, note in sentence.notes if note[0] == "#")
            yield _replace_tree(sentence, trees[index], comments) if index in trees else sentence


def _split_sentence(sentence: Sentence) -> SplitSentence:
    is_treebank = Layer.ELLIPSIS in sentence.layers or "dialect" in sentence.tokens[0].extra
    words = split_tokens(sentence.tokens, underscores_are_spaces=is_treebank)
    skipped_words = () if is_treebank else _find_skipped_words(sentence, chain.from_iterable(words.values()))
    return SplitSentence(sentence, words, skipped_words)


def _find_skipped_words(sentence: Sentence, words: Iterable[Word]) -> list[Word]:
    """Return the words of the sentence's text that lie outside `words`, which the parser read."""
    text, offset = sentence.text, sentence.start
    skipped_words, previous_end = [], offset
    for word in words:
        if (gap := text[previous_end - offset : word.start - offset]).strip():
            skipped_words += find_gap_words(gap, previous_end)
        previous_end = word.end
    return skipped_words + find_gap_words(text[previous_end - offset :], previous_end)


def iter_extended_sentences(document: Document) -> Iterator[Sentence]:
    """Extend the sentences of raw text over the emoji and marks between them, as UD has every character in a word."""
    text, sentences = document.text, document.sentences
    for index, sentence in enumerate(sentences, 1):
        next_start = sentences[index].start if index < len(sentences) else len(text)
        before = find_gap_words(text[: sentence.start], 0) if index == 1 else []
        after = find_gap_words(text[sentence.end : next_start], sentence.end)
        if (before or after) and not sentence.origin:
            start, end = before[0].start if before else sentence.start, after[-1].end if after else sentence.end
            sentence = replace(sentence, text=text[start:end], start=start)
        yield sentence


def tokenize_unparsed(sentence: Sentence) -> Sentence:
    """Return an unparsed sentence with tokens for its skipped words too, as `convert_to_ud` does for a parsed one."""
    words = [Word(remove_markup(token.text), token.start, token.end) for token in sentence.tokens]
    words = sorted(words + _find_skipped_words(sentence, words), key=attrgetter("start"))
    return replace(sentence, tokens=tuple(Token(word.form, word.start, word.end) for word in words))


def merge_words(sentence: Sentence, token_starts: Collection[int]) -> Sentence:
    """Merge UD's words into unannotated tokens that begin at `token_starts`, and at each marked predicate."""
    required_starts = {sentence.tokens[0].start, *(frame.start for frame in sentence.frames)}
    starts = [word.start for word in sentence.tokens if word.start in token_starts or word.start in required_starts]
    ends = {starts[bisect_right(starts, word.start) - 1]: word.end for word in sentence.tokens}
    tokens = tuple(Token(sentence.text[a - sentence.start : b - sentence.start], a, b) for a, b in ends.items())
    merged = Sentence(sentence.text, sentence.start, tokens, language=sentence.language, origin=sentence.origin)
    predicates = [Predicate(starts.index(frame.start) + 1, frame.lemma) for frame in sentence.frames]
    return replace_frames(merged, predicates, sentence.layers & Layer.PREDICATES)


def restore_words(parsed: Iterable[Sentence], given: Iterable[Sentence]) -> Iterator[Sentence]:
    """Undo `merge_words`: put the analysis of `parsed` on the words of `given`, which keep their tags and lemmas."""
    for batch in batched(zip(parsed, given, strict=True), _BATCH_SIZE, strict=False):
        trees = iter(
            convert_trees([SplitSentence(s, _group_words(s, original)) for s, original in batch if s.is_parsed])
        )
        for sentence, original in batch:
            if sentence.is_parsed:
                tree = next(trees)
                tokens = tuple(map(_complete_token, original.tokens, tree.tokens, strict=True))
                yield _replace_tree(sentence, tree._replace(tokens=tokens), original.notes)
            else:
                tokens = tuple(replace(token, head=None, relation=None) for token in original.tokens)
                yield replace(sentence, tokens=tokens, notes=original.notes)


def _group_words(merged: Sentence, given: Sentence) -> WordsByToken:
    starts = [token.start for token in merged.tokens]
    words: WordsByToken = {}
    for token in given.tokens:
        word = Word(token.extra.get("form", token.text), token.start, token.end, "continues" in token.extra)
        words.setdefault(bisect_right(starts, token.start), []).append(word)
    return words


def _complete_token(given: Token, predicted: Token) -> Token:
    if given.pos == "_":
        given = replace(given, pos=predicted.pos, feats=given.feats or predicted.feats)
    lemma = predicted.lemma if given.lemma == "_" else given.lemma
    return replace(given, lemma=lemma, head=predicted.head, relation=predicted.relation)


def _replace_tree(sentence: Sentence, tree: ConvertedTree, notes: tuple[tuple[int, str], ...]) -> Sentence:
    starts = [token.start for token in tree.tokens]
    frames = [_convert_frame(f, sentence, tree, starts) for f in sentence.frames if f.token in tree.word_numbers]
    layers = sentence.layers & ~Layer.ELLIPSIS
    return replace(sentence, tokens=tree.tokens, frames=tuple(frames), layers=layers, tree=None, notes=notes)


def _find_clitic(verb: Node, pronoun: str) -> Node | None:
    """Find the word that a `pronoun` written inside `verb`, or inside its auxiliary, has become."""
    clitics = (n for n in iter_nodes(verb.tokens) if "continues" in n.token.extra and n.token.form.lower() == pronoun)
    return min(clitics, key=lambda node: (node.head != verb, abs(node.number - verb.number)), default=None)


def _convert_frame(frame: Frame, source: Sentence, tree: ConvertedTree, word_starts: list[int]) -> Frame:
    words, word_numbers = tree
    predicate = Node(words, word_numbers[frame.token])

    def find_span(start: int, end: int) -> tuple[int, int]:
        return bisect_left(word_starts, start) + 1, bisect_left(word_starts, end)

    def find_highest_ancestor(number: int, first: int, last: int) -> int:
        while first <= (head := words[number - 1].head or 0) <= last and head != predicate.number:
            number = head
        return number

    def convert_argument(argument: Argument) -> Argument:
        if referent := argument.referent:
            head = find_highest_ancestor(word_numbers[referent.head], *find_span(referent.start, referent.end))
            argument = replace(argument, referent=replace(referent, head=head))
        if argument.clitic and (clitic := _find_clitic(predicate, argument.clitic)):
            word, number = clitic.token, clitic.number
            argument = replace(argument, text=word.text, start=word.start, end=word.end, clitic=None)
            return replace(argument, head=number, span=(number, number), person=None, number=None)
        if argument.text is None or argument.span is None:
            return replace(argument, head=None, span=None)
        first, last = (source.tokens[number - 1] for number in argument.span)
        span = find_span(first.start, last.end)
        head = find_highest_ancestor(word_numbers.get(argument.head or 0, span[0]), *span)
        return replace(argument, head=head, span=span)

    word = predicate.token
    arguments = tuple(sorted(map(convert_argument, frame.arguments), key=lambda argument: argument.head or 0))
    return replace(frame, text=word.text, start=word.start, end=word.end, token=predicate.number, arguments=arguments)
