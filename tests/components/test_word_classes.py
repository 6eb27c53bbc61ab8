from collections import defaultdict

import pytest

from papeles.components.linking.features import _WORD_CLASS_COUNT
from papeles.components.word_classes import get_word_class, is_speech, iter_entries


def test_no_word_is_in_two_classes():
    classes = defaultdict(set)
    for entry, word_class in iter_entries():
        classes[entry].add(word_class.name)
    assert {entry: names for entry, names in classes.items() if len(names) > 1} == {}


def test_every_class_has_a_row_in_the_link_models_embeddings():
    assert max(word_class.number for _, word_class in iter_entries()) < _WORD_CLASS_COUNT


def test_a_preposition_selects_the_class():
    assert get_word_class("dejar", preposition="de").name != get_word_class("dejar").name == "allowing"
    assert get_word_class("acusar", preposition="de") == get_word_class("acusar")


@pytest.mark.parametrize(("lemma", "expected"), [("dir", True), ("creer", False), ("quejarse", True), ("xyz", False)])
def test_verbs_of_speech(lemma, expected):
    assert is_speech(lemma) == expected
