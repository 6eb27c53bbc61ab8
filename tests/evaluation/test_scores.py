import pytest

GOLD = """\
1 Ana _ _ n _ _ _ 2 _ suj _ _ _ arg0-agt
2 come _ _ v _ _ _ 0 _ sentence _ Y comer.01 _
3 pan _ _ n _ _ _ 2 _ cd _ _ _ arg1-pat
4 . _ _ f _ _ _ 2 _ f _ _ _ _

"""
SYSTEM = GOLD.replace("comer.01", "otro.1").replace("cd _ _ _ arg1-pat", "cc _ _ _ arg1-tem").replace("2 _ f", "3 _ f")


def test_scores_equal_a_manual_calculation(cli, evaluate, write):
    files = write("gold.conll09", GOLD), write("system.conll09", SYSTEM)
    report = evaluate(*files)
    expected = {
        "las": 50,
        "uas": 75,
        "label_accuracy": 75,
        "argument_f1": 50,
        "semantic_f1": 66.67,
        "macro_f1": 58.33,
        "proposition_f1": 0,
    }
    assert {name: report[name] for name in expected} == expected
    assert evaluate(*files, "--no-punctuation")["uas"] == 100
    assert "50.00" in cli("evaluate", *files).out


def test_paired_test_distinguishes_a_better_system_from_an_equal_one(evaluate, write):
    gold, system = write("gold.conll09", GOLD * 30), write("system.conll09", SYSTEM * 15 + GOLD * 15)
    same = evaluate(gold, system, "--against", system)
    assert same["against"]["las"]["p"] == 1
    assert same["intervals"]["las"][0] < same["las"] == 75 < same["intervals"]["las"][1]
    better = evaluate(gold, gold, "--against", system)["against"]["las"]
    assert better["difference"] == 25 and better["p"] < 0.001 and better["interval"][0] > 0


def test_elliptic_subjects_can_be_left_out_of_a_props_file(cli, evaluate, write, test_file):
    props = write("a.props", cli("convert", test_file, "--to", "props").out)
    with_elliptic, overt = (evaluate(test_file, props, flag) for flag in ("--elliptic", "--no-elliptic"))
    assert overt["span_f1"] == 100 and overt["counts"]["spans"] == with_elliptic["counts"]["spans"] - 1


def test_a_continued_span_is_one_argument(evaluate, write):
    gold, system = (
        write("gold.props", "- (A1*)\nir (V*)\n- (C-A1*)\n- (A0*)\n"),
        write("system.props", "- (A1*)\nir (V*)\n- *\n- (A0*)\n"),
    )
    report = evaluate(gold, system)
    assert report["span_f1"] == 50 and report["roles"]["A1"]["missed"] == 1


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (GOLD.replace("pan", "sal"), "token 3 is 'sal', not 'pan'"),
        (GOLD * 2, "system.conll09:6: sentence 2 has no counterpart"),
    ],
)
def test_files_must_have_the_same_tokens(cli, write, other, message):
    assert message in cli("evaluate", write("gold.conll09", GOLD), write("system.conll09", other), status=2).err
