import pytest
from ud_samples import build_sentence

from papeles.syntax.ud.words import compute_word_spans, split_tokens


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("del/spcms", "de +el"),
        ("AL/spcms", "A +EL"),
        ("Pels/spcmp", "Per +els"),
        ("a_pesar_del/spcms", "a pesar de +el"),
        ("pel_que_fa_als/spcmp", "pel que fa a +els"),
        ("Al_Gore/np", "Al Gore"),
        ("7_d'_agost/w", "7 d' agost"),
        ("6,8%/zp", "6,8 %"),
        ("dárselo/vmn", "dar +se +lo"),
        ("Démosle/vmm01p0", "Demos +le"),
        ("Vámonos/vmm01p0", "Vamos +nos"),
        ("oírla/vmn", "oír +la"),
        ("hablamos/vmip1p0", "hablamos"),
        ("cuela/vmip3s0", "cuela"),
        ("anar/vmn -se/p0 'n/pp", "anar +se +ne"),
        ("treure/vmn 'ls/pp", "treure +els"),
        ("se/p0 'n/pp va/vmip3s0", "se 'n va"),
    ],
)
def test_tokens_are_split_into_words(tokens, expected):
    sentence = build_sentence(" ".join(f"{token}/0/sentence" for token in tokens.split()))
    words = [word for words in split_tokens(sentence.tokens, underscores_are_spaces=True).values() for word in words]
    assert " ".join("+" * word.continues + word.form for word in words) == expected
    assert "".join(sentence.text[w.start : w.end] for w in words) == sentence.text.replace("_", "").replace(" ", "")


def test_a_verb_whose_stem_ends_like_a_clitic_is_not_split():
    sentence = build_sentence("Aísla/vmm02s0/0/sentence/aislar")
    assert [word.form for word in split_tokens(sentence.tokens, underscores_are_spaces=True)[1]] == ["Aísla"]


def test_each_word_of_a_multiword_token_has_at_least_one_character():
    assert compute_word_spans("al", ["a", "el"]) == [(0, 1), (1, 2)]
    assert compute_word_spans("pel", ["per", "el"]) == [(0, 2), (2, 3)]
    assert compute_word_spans("anar-se'n", ["anar", "se", "ne"]) == [(0, 4), (4, 7), (7, 9)]
