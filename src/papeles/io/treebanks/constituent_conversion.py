"""Convert a constituent tree to a sentence with dependencies and frames, in the CoNLL-2009 conventions."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from papeles.document import NO_FEATURES, Constituent, Features, Layer, Name, Sentence, Token
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.syntax.head_rules import VERB_GROUPS, find_head_child, find_head_token
from papeles.text.spacing import detokenize

_LAYERS = Layer.PREDICATES | Layer.ELLIPSIS


class Word(Struct, frozen=True, gc=False):
    form: str
    lemma: str
    pos: str
    feats: Features
    extra: Features = NO_FEATURES
    name_type: str | None = None
    deverbal: bool = False  # a noun that may take roles


def extract_arcs(tree: Constituent) -> tuple[list[int], list[Constituent]]:
    """List each token's head, and the largest phrase that the token heads."""
    heads, phrases = [0] * tree.last, [tree] * tree.last
    pending = [(tree, 0)]
    for phrase, head in pending:
        node, levels = phrase, []
        while children := node.children:
            if len(children) == 1:
                node = children[0]
            else:
                node = find_head_child(node)
                levels.append((children, node))
        number = node.first
        heads[number - 1], phrases[number - 1] = head, phrase
        for children, head_child in levels:
            for child in children:
                if child is not head_child:
                    pending.append((child, number))
    return heads, phrases


def find_clause_verbs(clauses: Iterable[Constituent]) -> list[int]:
    """List the lexical verbs and participles that head these clauses."""
    return sorted({find_head_token(group) for group in map(find_head_child, clauses) if group.category in VERB_GROUPS})


def build_sentence(tree: Constituent, words: Sequence[Word], senses: Mapping[int, str | None], offset: int) -> Sentence:
    """Convert a tree. The predicates are the verbs in `senses`, and the deverbal nouns that have roles."""
    heads, phrases = extract_arcs(tree)
    text, offsets = detokenize([word.form for word in words], offset)
    relations = [phrase.function or phrase.category for phrase in phrases]
    relations[heads.index(0)] = "sentence"
    tokens = [
        Token(word.form or "_", start, end, word.lemma, word.pos, word.feats, head, relation, word.extra)
        for word, (start, end), head, relation in zip(words, offsets, heads, relations, strict=True)
    ]
    roles: dict[int, list[Role]] = {number: [] for number in senses}
    for number, (phrase, head) in enumerate(zip(phrases, heads, strict=True), 1):
        if phrase.role and head and (head in roles or words[head - 1].deverbal):
            roles.setdefault(head, []).append(Role(phrase.role, number, None, (phrase.first, phrase.last)))
    predicates = [Predicate(n, words[n - 1].lemma, senses.get(n), roles[n]) for n in sorted(roles)]
    names = [Name(w.form, *span, w.name_type) for w, span in zip(words, offsets, strict=True) if w.name_type]
    sentence = Sentence(text, offset, tuple(tokens), (), _LAYERS, tree=tree, names=tuple(names))
    if not predicates:
        return sentence
    frames = replace_frames(sentence, predicates).frames
    frames = tuple([f if f.token in senses else replace(f, verb=None, nominal=True) for f in frames])
    return replace(sentence, frames=frames)


def count_omitted_roles(sentence: Sentence) -> int:
    """Count the roles in a sentence's constituents that no frame holds."""
    role_count = sum(node.role is not None for node in sentence.tree.walk()) if sentence.tree else 0
    return max(0, role_count - sum(len(frame.arguments) for frame in sentence.frames))
