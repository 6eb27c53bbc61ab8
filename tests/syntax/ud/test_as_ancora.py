import pytest
from ud_samples import build_sentence

from papeles import Layer, Sentence, Token
from papeles.document import parse_features
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.syntax.ud.as_ancora import ancora_tokens, in_ancora_terms
from papeles.text.spacing import detokenize


def build_ud_sentence(tree):
    """A word is `form/UPOS/head/relation`, with an optional `/features`."""
    rows = [[*word.split("/"), "_"] for word in tree.split()]
    text, spans = detokenize([row[0] for row in rows], 0)
    pairs = zip(rows, spans, strict=True)
    return Sentence(
        text, 0, tuple(Token(r[0], *s, r[0], r[1], parse_features(r[4]), int(r[2]), r[3]) for r, s in pairs)
    )


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("habló/VERB/0/root de/ADP/3/case Gil/PROPN/1/obl:arg", "0/sentence 1/creg 2/sn"),
        ("le/PRON/2/expl habló/VERB/0/root a/ADP/4/case Gil/PROPN/2/obl:arg", "2/ci 0/sentence 2/ci 3/sn"),
        ("vio/VERB/0/root a/ADP/3/case Gil/PROPN/1/obj", "0/sentence 1/cd 2/sn"),
        ("es/PRON/2/obj/Reflex=Yes queixa/VERB/0/root", "2/morfema.pronominal 0/sentence"),
        ("lo/PRON/2/obj dejó/VERB/0/root solo/ADJ/2/xcomp", "2/cd 0/sentence 2/cpred"),
        ("pan/NOUN/0/root y/CCONJ/3/cc sal/NOUN/1/conj", "0/sentence 1/coord 1/grup.nom"),
        ("Ana/PROPN/4/nsubj está/AUX/4/cop en/ADP/4/case casa/NOUN/0/root", "2/suj 0/sentence 2/atr 3/sn"),
        (
            "presume/VERB/0/root de/ADP/5/mark ser/AUX/5/cop la/DET/5/det jefa/NOUN/1/xcomp",
            "0/sentence 1/creg 2/S 5/spec 3/atr",
        ),
        ("a/ADP/3/case/ExtPos=ADV veces/NOUN/1/fixed llueve/VERB/0/root", "3/case 1/fixed 0/sentence"),
    ],
)
def test_heads_and_relations(tree, expected):
    assert " ".join(f"{token.head}/{token.relation}" for token in ancora_tokens(build_ud_sentence(tree))) == expected


def test_a_name_is_one_token_without_its_apposition():
    tree = "Banco/PROPN/0/root de/ADP/3/case España/PROPN/1/flat (/PUNCT/5/punct BdE/PROPN/1/flat )/PUNCT/5/punct"
    nouns = [token for token in ancora_tokens(build_ud_sentence(tree)) if token.pos in "ns"]
    assert [(token.text, token.relation) for token in nouns] == [("Banco de España", "sentence"), ("BdE", "sn")]


def test_arguments_move_to_their_prepositions_and_copulas():
    sentence = build_ud_sentence("dijo/VERB/0/root que/SCONJ/5/mark está/AUX/5/cop en/ADP/5/case casa/NOUN/1/ccomp")
    predicates = [Predicate(1, "decir", "", [Role("arg1-pat", 5)]), Predicate(3, "estar", "", [Role("arg2-atr", 5)])]
    sentence = replace_frames(sentence, predicates, Layer.ROLES)
    views = [in_ancora_terms(frame, sentence) for frame in sentence.frames]
    heads = [context.tokens[frame.arguments[0].head - 1] for frame, context in views]
    assert [(token.text, token.relation) for token in heads] == [("está", "cd"), ("en", "atr")]


def test_a_tree_in_ancoras_scheme_is_returned_as_it_is():
    sentence = build_sentence("Ana/np/2/suj llegó/vmis3s0/0/sentence")
    assert ancora_tokens(sentence) is sentence.tokens
