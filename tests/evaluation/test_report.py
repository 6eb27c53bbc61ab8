"""`papeles evaluate` across formats, schemes and tokenizations."""

from treebank_samples import MARKER_SENTENCE, SHORT_ARGTEM, run_evaluate, to_tab_separated


def test_parsed_argtem_scores_the_same_in_conllu_and_json_lines(cli, write, tmp_path):
    gold = write("gold.conllu", SHORT_ARGTEM)
    for name in ("out.conllu", "out.jsonl"):
        cli("parse", gold, "-o", tmp_path / name)
        assert run_evaluate(cli, gold, tmp_path / name)["argument_f1"] == 100


def test_props_targets_count_as_in_the_official_scorer(cli, write):
    gold = write("gold.props", "- (A0*) *\nir (V*) *\n- * (A1*)\nver * (V*)\n")
    renamed = write("system.props", "otro (V*) * *\nir * (V*) *\n- (A0*) * (A1*)\nmirar * * (V*)\n")
    assert run_evaluate(cli, gold, renamed)["counts"] == {
        "sentences": 1,
        "gold_spans": 2,
        "system_spans": 0,
        "spans": 0,
    }


def test_trees_of_different_schemes_are_not_compared(cli, write):
    gold = write("gold.conllu", SHORT_ARGTEM)
    other = write("other.conllu", cli("parse", gold, "--scheme", "ancora", "--to", "conllu").out)
    assert "the schemes differ" in cli("evaluate", gold, other, status=2).err


def test_raw_text_is_scored_by_its_characters(cli, write):
    gold = to_tab_separated(
        "1 Ana_Gil _ _ n _ _ _ 2 _ suj _ _ _ arg0-agt\n2 vino _ _ v _ _ _ 0 _ sentence _ Y venir.a _\n\n"
        + MARKER_SENTENCE
    )
    system = to_tab_separated(
        "1 Ana _ _ n _ _ _ 3 _ suj _ _ _ arg0-agt\n2 Gil _ _ n _ _ _ 1 _ sn _ _ _ _\n"
        "3 vino _ _ v _ _ _ 0 _ sentence _ Y venir.a _\n4 Se _ _ p _ _ _ 5 _ pass _ _ _ _\n"
        "5 fue _ _ v _ _ _ 3 _ S _ _ _ _\n"
    )
    paths = write("gold.conll09", gold), write("system.conll09", system)
    figures = run_evaluate(cli, *paths)
    expected = {"sentence_f1": 0, "token_f1": 66.67, "las": 44.44, "argument_f1": 0, "span_f1": 100}
    assert {name: figures[name] for name in expected} == expected
    other = write("other.conll09", system.replace("fue", "va"))
    assert "other.conll09:1: the text differs" in cli("evaluate", paths[0], other, status=2).err


def test_evaluate_parses_a_treebanks_own_text(cli, test_file):
    figures = run_evaluate(cli, test_file, "--model", "fast")
    assert figures["aligned"] == "characters" and figures["las"] > 80 and figures["span_f1"] > 60
    assert "either" in cli("evaluate", test_file, status=2).err
