import pytest
from msgspec.structs import replace

import papeles
from papeles.io.treebanks.ancora_verb import read_verb_lexicon
from papeles.systems.stack.system import STAGES
from papeles.training.stack import train as train_stack


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_of_the_stack_labels_gold_trees(cli, evaluate, stack_model, test_file, tmp_path, stage):
    cli("parse", test_file, "--model", stack_model, "--stage", stage, "-o", tmp_path / "out.props")
    assert evaluate(test_file, tmp_path / "out.props")["span_f1"] > 75


def test_stack_takes_dependency_trees_and_ignores_their_roles(stack_model, treebank):
    nlp = papeles.load(stack_model)
    bare = [
        replace(s, tree=None, frames=tuple(replace(f, sense=None, arguments=()) for f in s.frames)) for s in treebank
    ]
    assert [s.frames for s in nlp.label(bare)] == [s.frames for s in nlp.label(treebank)]


def test_ancora_verb_limits_the_labels(cli, write, train_file, test_file, tmp_path):
    arguments = '<argument argument="arg1" thematicrole="pat"/><argument argument="argM"/>'
    entry = f'<lexentry lemma="firmar"><frame>{arguments}</frame></lexentry>'
    directory = write("verbs/firmar.lex.xml", entry).parent
    assert read_verb_lexicon(directory).compute_overlap("firmar", frozenset({"arg0-agt", "arg1-pat"})) == pytest.approx(
        (0.5, 1, 2 / 3)
    )
    cli("train", "stack", train_file, "--lexicon", directory, "--rounds", 20, "-o", tmp_path / "m")
    props = cli("parse", test_file, "--model", tmp_path / "m", "--stage", "model1", "--to", "props").out
    first = props.split("\n\n")[0]
    assert "arg1-pat" in first and "arg0" not in first


def test_combine_by_votes_or_with_a_learned_combiner(cli, write, train_file):
    gold = cli("convert", train_file, "--to", "conll09").out
    good, bad = write("good.conll09", gold), write("bad.conll09", gold.replace("arg1-pat", "arg1-tem"))
    assert cli("combine", bad, good, good).out == gold
    assert cli("combine", bad, good, "--votes", 2).out == gold.replace("arg1-pat", "_")
    assert cli("combine", bad, good, "--gold", good, "--on-gold", bad, "--on-gold", good).out == gold


def test_model3_labels_a_verb_like_others_of_its_class(write):
    def build_clause(verb, sense, role):
        subject = "" if role is None else f'<sn func="suj" arg="{role[:4]}" tem="{role[5:]}"><n wd="x"/></sn>'
        return f'<sentence>{subject}<grup.verb><v wd="{verb}" lss="{sense}"/></grup.verb></sentence>'

    classes = [("A21", "arg0-agt", "abcd", "y"), ("B21", "arg1-tem", "efgh", "z")]
    seen = [build_clause(verb, sense, role) for sense, role, verbs, _ in classes for verb in verbs * 3]
    seen += [build_clause(rare, sense, None) for sense, _, _, rare in classes]  # seen once, with no subject
    unseen = [build_clause(rare, "C21", "arg2-atr") for *_, rare in classes]
    training, test = (
        list(papeles.read(write(f"{n}.tbf.xml", f"<article>{''.join(clauses)}</article>")))
        for n, clauses in enumerate((seen, unseen))
    )
    system = train_stack(training, rounds=5)
    system.stop_at("model3")
    assert [s.frames[0].arguments[0].role for s in system.label(test)] == ["arg0-agt", "arg1-tem"]
