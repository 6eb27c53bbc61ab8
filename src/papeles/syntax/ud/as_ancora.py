"""A UD tree in AnCora's scheme, as far as the stages after a system need it. Every word keeps its number."""

from functools import lru_cache

from msgspec.structs import replace

from papeles.document import NO_FEATURES, Argument, Features, Frame, Sentence, Token
from papeles.syntax.node import Node, Pos, Relation, iter_nodes
from papeles.syntax.trees import get_attribute_dependents, get_children
from papeles.syntax.ud.morphology import FINITE_VERB_FEATURES

_POS_BY_UPOS = {
    "NOUN": "n", "PROPN": "n", "PRON": "p", "DET": "d", "ADP": "s", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r",
    "NUM": "z", "SYM": "z", "PUNCT": "f", "CCONJ": "c", "SCONJ": "c", "PART": "r", "INTJ": "i", "X": "i",
}  # fmt: skip
# A subtype that is not listed maps as its universal relation does.
_RELATIONS = {
    "root": "sentence", "nsubj": "suj", "csubj": "suj", "obj": "cd", "ccomp": "cd", "xcomp": "cd", "iobj": "ci",
    "obl:arg": "ci", "obl:agent": "cag", "obl": "cc", "advcl": "cc", "advmod": "cc", "vocative": "voc",
    "expl": "ci", "expl:pass": "pass", "expl:impers": "impers", "expl:pv": "morfema.pronominal", "aux": "v",
    "appos": "sn", "flat": "sn", "conj": "grup.nom", "nmod": "sp", "acl": "S", "amod": "s.a", "det": "spec",
    "nummod": "spec", "cc": "coord", "mark": "conj", "punct": "f",
}  # fmt: skip
_NAME_RELATIONS = frozenset({"flat", "flat:name", "case", "det", "cc", "nummod"})
_SEMI_COPULAS = frozenset({"parecer", "semblar"})  # UD gives their attribute `xcomp`
_FEATURES = {  # where two map to one feature, the later takes precedence
    **FINITE_VERB_FEATURES,
    "VerbForm=Inf": "mood=infinitive", "VerbForm=Ger": "mood=gerund", "VerbForm=Part": "mood=pastparticiple",
    "Gender=Masc": "gen=m", "Gender=Fem": "gen=f", "Polarity=Neg": "postype=negative",
    "Case=Acc": "case=accusative", "Case=Dat": "case=dative",
    "PronType=Art": "postype=article", "PronType=Dem": "postype=demonstrative", "PronType=Prs": "postype=personal",
    "PronType=Rel": "postype=relative", "PronType=Int,Rel": "postype=relative", "PronType=Ind": "postype=indefinite",
    "PronType=Neg": "postype=indefinite", "PronType=Tot": "postype=indefinite", "Definite=Ind": "postype=indefinite",
    "Poss=Yes": "postype=possessive", "Number[psor]=Sing": "possessornum=s", "Number[psor]=Plur": "possessornum=p",
}  # fmt: skip
_PROPER = Features(postype="proper")
# The last sentence's tokens and their result: stages ask for it once for each frame, and hashing tokens is slow.
_last_result: tuple[tuple[Token, ...], tuple[Token, ...]] = ((), ())


def ancora_tokens(sentence: Sentence) -> tuple[Token, ...]:
    """Return a UD sentence's words with AnCora's tags, relations and heads, or else the sentence's own tokens."""
    global _last_result
    if sentence.tokens[0].pos not in _POS_BY_UPOS or not sentence.is_parsed:
        return sentence.tokens
    words, tokens = _last_result
    if words is not sentence.tokens:
        words, tokens = _last_result = sentence.tokens, _convert_words(sentence)
    return tokens


def in_ancora_terms(frame: Frame, sentence: Sentence) -> tuple[Frame, Sentence]:
    """Return the frame with each argument on its preposition or copula, and the sentence with `ancora_tokens`."""
    if (tokens := ancora_tokens(sentence)) is sentence.tokens:
        return frame, sentence

    def move_argument(argument: Argument) -> Argument:
        if not argument.head:
            return argument
        node = Node(tokens, argument.head)
        dependents = get_children(sentence.tokens)[argument.head]
        while (head := node.head) and head.number in dependents and head.number != frame.token:
            node = head
        return replace(argument, head=node.number)

    return replace(frame, arguments=tuple(map(move_argument, frame.arguments))), replace(sentence, tokens=tokens)


def _convert_words(sentence: Sentence) -> tuple[Token, ...]:
    tokens = {node.number: _relabel_word(node) for node in iter_nodes(sentence.tokens)}
    inner_words = set[int]()
    for node in iter_nodes(sentence.tokens):
        if node.number not in inner_words and (name_words := _find_name_words(node)):
            text = sentence.text[node.token.start - sentence.start : name_words[-1].token.end - sentence.start]
            tokens[node.number] = replace(tokens[node.number], text=text, end=name_words[-1].token.end)
            for word in name_words:  # no stage looks at an interjection
                tokens[word.number] = replace(word.token, pos=Pos.INTERJECTION, feats=NO_FEATURES, relation="flat")
                inner_words.add(word.number)
    for node in iter_nodes(sentence.tokens):
        if node.number not in inner_words:
            _promote_function_words(node, tokens)
    return tuple(tokens.values())


def _find_name_words(node: Node) -> list[Node]:
    """Return the later words of the name that `node` begins: `de España` for `Banco`, but no apposition."""
    words, length, word = list[Node](), 0, node.next if node.pos == "PROPN" else None
    while word and word.relation in _NAME_RELATIONS and (word.token.head or 0) >= node.number:
        words.append(word)
        length = len(words) if (word.relation or "").startswith("flat") else length
        word = word.next
    return words[:length]


def _promote_function_words(node: Node, tokens: dict[int, Token]) -> None:
    """Make the preposition, copula and prepositional marker of `node` its ancestors, in that order."""
    top = node.number

    def promote(word: Node, relation: str, lower_relation: str) -> None:
        nonlocal top
        tokens[word.number] = replace(tokens[word.number], head=tokens[top].head, relation=relation)
        tokens[top] = replace(tokens[top], head=word.number, relation=lower_relation)
        top = word.number

    def promote_preposition(preposition: Node) -> None:
        relation = tokens[top].relation or ""
        is_verb = tokens[top].pos == Pos.VERB
        if relation in (Relation.DIRECT_OBJECT, Relation.INDIRECT_OBJECT) and (is_verb or preposition.lemma != "a"):
            relation = Relation.PREPOSITIONAL_OBJECT
        elif relation in (Relation.CLAUSE, Relation.NOMINAL_GROUP):
            relation = Relation.PREPOSITIONAL_PHRASE
        promote(preposition, relation, Relation.CLAUSE if is_verb else Relation.NOUN_PHRASE)

    children = node.children
    prepositions = [child for child in children if child.pos == "ADP" and child.number < node.number]
    # UD AnCora makes an adverbial expression such as `al máximo` a `case` of its verb.
    if node.pos != "VERB" and (case := next((word for word in prepositions if word.relation == "case"), None)):
        promote_preposition(case)
    if copula := node.find_child("cop"):
        numbers = [child.number for child in children]
        in_attribute = get_attribute_dependents(node.tokens, numbers, node.number)
        for number in set(numbers).difference(in_attribute, (copula.number, top)):
            tokens[number] = replace(tokens[number], head=copula.number)
        promote(copula, _convert_relation(node, is_clause=True), Relation.ATTRIBUTE)
    if marker := next((word for word in prepositions if word.relation == "mark"), None):
        promote_preposition(marker)
    if node.relation == "conj" and (conjunction := node.find_child("cc")):
        tokens[conjunction.number] = replace(tokens[conjunction.number], head=tokens[top].head)


def _convert_relation(node: Node, is_clause: bool) -> str:
    relation, head = node.relation or "", node.head
    if relation in ("obj", "obl:arg", "expl") and "Reflex" in node.feats and not node.children:
        return Relation.PRONOMINAL_MARKER  # UD Catalan-AnCora has `obj` for most of these
    if relation == "xcomp" and not is_clause:
        return Relation.ATTRIBUTE if head and head.lemma in _SEMI_COPULAS else Relation.PREDICATIVE
    if (relation in ("conj", "appos") and is_clause) or (relation == "amod" and "VerbForm" in node.feats):
        return Relation.CLAUSE
    if relation == "advmod" and "Polarity" in node.feats:
        return Relation.VERB_MODIFIER
    if relation == "advmod" and head and head.pos != "VERB" and not head.find_child("cop"):
        return Relation.SPECIFIER
    return _RELATIONS.get(relation) or _RELATIONS.get(relation.partition(":")[0], relation)


def _relabel_word(node: Node) -> Token:
    pos = _POS_BY_UPOS.get(node.pos, Pos.INTERJECTION)
    feats = _PROPER if node.pos == "PROPN" else _convert_features(node.pos, str(node.feats))
    return replace(node.token, pos=pos, feats=feats, relation=_convert_relation(node, is_clause=pos == Pos.VERB))


@lru_cache(maxsize=1024)
def _convert_features(upos: str, feats_text: str) -> Features:
    items = feats_text.split("|")
    feats = dict(new.split("=") for old, new in _FEATURES.items() if old in items)
    return Features(feats | {"postype": "common"} if upos == "NOUN" else feats)
