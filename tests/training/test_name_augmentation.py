import random

import pytest
from trees import build_document

from papeles.training.name_augmentation import NameGenerator

SEEDS = range(200)


@pytest.fixture(scope="module")
def generator():
    tree = "Ana_Gil/PER/2/suj vende/vmip3s0/0/sentence pan/N/2/cd en/S/2/cc Lugo/LOC/4/sn"
    return NameGenerator(build_document(tree).sentences)


def test_a_full_name_gains_particles_nicknames_and_surnames_that_are_verbs(generator):
    variants = {" ".join(generator.vary_name(["Luis", "Soto"], seed)) for seed in SEEDS}
    assert {"Luis Soto", "Luis de la Soto", "Luis Vende", "Luis Soto Gil"} < variants
    assert any("Pan" in variant for variant in variants) and all("Luis" in variant for variant in variants)


def test_a_surname_gets_the_particle_of_its_full_name(generator):
    pairs = [[generator.vary_name(words, seed) for words in (["Luis", "Soto"], ["Soto"])] for seed in SEEDS]
    changed = [(" ".join(full), " ".join(short)) for full, short in pairs if short != ("Soto",)]
    assert changed and all(full.lower() == f"luis {short.lower()}" and short[0].isupper() for full, short in changed)


@pytest.mark.parametrize("words", [("ANA", "GIL"), ("Ana", "de", "Gil")])
def test_a_name_in_capitals_or_with_a_particle_is_unchanged(generator, words):
    assert {generator.vary_name(words, seed) for seed in SEEDS} == {words}


def test_form_lines_are_trees_with_names_at_their_offsets(generator):
    lines = generator.generate_form_lines(100, random.Random(0))
    for line in lines:
        assert all(line.text[item.start : item.end] == item.text for item in (*line.tokens, *line.names))
        assert [token.head for token in line.tokens].count(0) == 1 and len(line.names) == line.text.count(":")
        assert all(token.head <= len(line.tokens) and token.head != n for n, token in enumerate(line.tokens, 1))
    names = {(name.text, name.type) for line in lines for name in line.names}
    assert {("Ana Gil", "person"), ("GIL ANA", "person"), ("Lugo", "location")} < names


def test_a_corpus_without_people_generates_nothing():
    assert NameGenerator([]).generate_form_lines(5, random.Random(0)) == []
