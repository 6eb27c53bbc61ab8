"""Convert between the two forms of a dropped subject: a `_` token, as in treebanks, and an argument with no token."""

from msgspec.structs import replace

from papeles.document import Layer, Sentence, Token
from papeles.syntax.frames import Role, extract_predicates, replace_frames
from papeles.syntax.node import Node, Pos, Relation

# The dependents that stand between an elliptic subject and its verb.
_PREVERBAL_RELATIONS = frozenset({"v", "mod", "pass", "impers", "morfema.pronominal", "infinitiu", "gerundi", "s", "c"})


def _is_bare_nonfinite(verb: Node) -> bool:
    has_auxiliary = any(child.relation == Relation.AUXILIARY for child in verb.children)
    return verb.feats.get("mood") in ("infinitive", "gerund") and not has_auxiliary


def _find_subject_position(verb: Node) -> int:
    """Return the number of the token that the subject of `verb` would directly precede."""
    position = verb.number
    for child in reversed(verb.left_children):
        if child.relation not in _PREVERBAL_RELATIONS and child.feats.get("postype") != "personal":
            break
        position = child.left_edge.number
    return position


def insert_elliptic_tokens(sentence: Sentence) -> Sentence:
    """Insert a token for each dropped subject, before its verb and that verb's auxiliaries, negation and clitics."""
    verbs = [
        Node(sentence.tokens, frame.token)
        for frame in sentence.frames
        if not frame.nominal and any(not (a.span or a.head or a.clitic) for a in frame.arguments)
    ]
    if not verbs or not sentence.is_parsed:
        return sentence
    verbs_by_position: dict[int, list[int]] = {}
    for verb in verbs:
        if not _is_bare_nonfinite(verb):  # the treebanks give such a verb no subject
            verbs_by_position.setdefault(_find_subject_position(verb), []).append(verb.number)

    new_numbers, subjects, tokens = {0: 0}, {}, list[Token]()
    for number, token in enumerate(sentence.tokens, 1):
        for head in verbs_by_position.get(number, ()):
            tokens.append(
                Token("_", token.start, token.start, "_", Pos.PRONOUN.value, head=head, relation=Relation.SUBJECT.value)
            )
            subjects[head] = len(tokens)
        tokens.append(token)
        new_numbers[number] = len(tokens)
    return _renumber_sentence(sentence, tokens, new_numbers, subjects, sentence.layers | Layer.ELLIPSIS)


def remove_elliptic_tokens(sentence: Sentence) -> Sentence:
    """Undo `insert_elliptic_tokens`. The dependents of a removed token are attached to its head."""
    layers = sentence.layers & ~Layer.ELLIPSIS
    kept = [Node(sentence.tokens, number) for number, token in enumerate(sentence.tokens, 1) if not token.elliptic]
    if len(kept) == len(sentence.tokens):
        return replace(sentence, layers=layers)
    new_numbers = {0: 0} | {node.number: new for new, node in enumerate(kept, 1)}
    heads = [next((above.number for above in node.ancestors if above.number in new_numbers), 0) for node in kept]
    root = kept[heads.index(0)].number  # any other token left without a head is attached to this one
    tokens = [
        replace(node.token, head=0 if node.number == root else head or root)
        for node, head in zip(kept, heads, strict=True)
    ]
    return _renumber_sentence(sentence, tokens, new_numbers, None, layers)


def _renumber_sentence(
    sentence: Sentence, tokens: list[Token], new_numbers: dict[int, int], subjects: dict[int, int] | None, layers: Layer
) -> Sentence:
    """`subjects` maps each verb's old number to its new elliptic token, and is None when those tokens are removed."""
    predicates = []
    for predicate in extract_predicates(sentence):
        subject = (subjects or {}).get(predicate.token)
        roles = [
            _renumber_role(role, new_numbers.get(role.head) if role.head else subject, new_numbers)
            for role in predicate.roles
        ]
        roles = sorted((role for role in roles if role.head or subjects is None), key=lambda role: role.head or 0)
        if predicate.token in new_numbers:
            predicates.append(predicate._replace(token=new_numbers[predicate.token], roles=roles))
    renumbered = tuple(replace(token, head=new_numbers[token.head or 0]) for token in tokens)
    return replace_frames(replace(sentence, tokens=renumbered, tree=None, layers=layers), predicates)


def _renumber_role(role: Role, head: int | None, new_numbers: dict[int, int]) -> Role:
    source = role.source
    if source and (referent := source.referent):
        new_head = new_numbers.get(referent.head)
        source = replace(source, referent=None if new_head is None else replace(referent, head=new_head))
    return Role(role.label, head, role.score, None, source)
