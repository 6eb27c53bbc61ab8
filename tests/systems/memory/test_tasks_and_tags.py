"""The `task` and `tags` settings."""

import json

import pytest
from treebank_samples import MARKER_SENTENCE, SUBJECT_SENTENCE, to_tab_separated

import papeles
from papeles.systems.memory.settings import LearnerSettings, MemorySettings
from papeles.systems.memory.system import train

NEAREST = {name: LearnerSettings(k=1) for name in ("dep", "dir", "mod")}


def test_roles_alone_leave_a_word_with_no_role_alone(write):
    """Most pronouns here are agents, which must not overrule C_dep on the one that is not."""
    corpus = list(papeles.read(write("a.conll09", to_tab_separated(SUBJECT_SENTENCE * 9 + MARKER_SENTENCE * 4))))
    with_subject, with_marker = train(corpus, MemorySettings(task="roles", **NEAREST)).label([corpus[0], corpus[-1]])
    assert [a.role for a in with_subject.frames[0].arguments] == ["arg0-agt"] and with_marker.frames[0].arguments == ()


@pytest.mark.parametrize(("tags", "expected"), [("gold", "suj"), ("predicted", "pass")])
def test_memory_takes_the_tags_that_it_is_told_to(cli, write, tmp_path, tags, expected):
    corpus = to_tab_separated(
        (
            SUBJECT_SENTENCE.replace("Ella", "x")
            + MARKER_SENTENCE.replace("Se _ _ p p", "x _ _ d d").replace("fue", "vino")
        )
        * 9
    )
    nearest = write("k.json", json.dumps({"settings": {name: {"k": 1} for name in NEAREST}}))
    cli("train", "memory", write("a.conll09", corpus), "--settings", nearest, "--tags", tags, "-o", tmp_path / "m")
    both = write("b.conll09", to_tab_separated(SUBJECT_SENTENCE.replace("Ella _ _ p p", "x _ _ p d")))
    assert cli("parse", both, "--model", tmp_path / "m", "--to", "conll09").out.split("\t")[10] == expected
