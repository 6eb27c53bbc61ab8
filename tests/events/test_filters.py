import csv
import datetime
import io

import pytest
from fixtures import ARCHIVE, save_jsonl

import papeles
from papeles.events.filters import Filter


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    return save_jsonl(ARCHIVE, tmp_path_factory.mktemp("filters") / "parsed.jsonl")


def make_options(conditions):
    for name, values in conditions.items():
        for value in values if isinstance(values, list) else [values]:
            yield from (f"--{name.replace('_', '-')}", value)


def read_column(output, name):
    return [row[name] for row in csv.DictReader(io.StringIO(output.removeprefix("\ufeff"), newline=""))]


@pytest.mark.parametrize(
    ("conditions", "predicates"),
    [
        ({"who": "elena soto"}, "acusó acusaron"),
        ({"who": "NUNEZ"}, "acusaron"),
        ({"who": "Nu\u0301n\u0303ez"}, "acusaron"),
        ({"who": "Ferrer"}, "Negó cobrado soborno"),  # not his lawyer
        ({"who": "abogado"}, "demandará"),
        ({"who": "Sot"}, ""),
        ({"who": ["Soto", "el abogado"]}, "acusó acusaron demandará"),
        ({"whom": "oscar nunez"}, "demandará soborno"),
        ({"whom": "óscar núñez"}, "demandará"),  # not Nunez
        ({"who": "Soto", "whom": "Núñez"}, ""),
        ({"where": "girona"}, "acusó"),
        ({"speaker": "ferrer"}, "cobrado es demandará"),
        ({"factuality": "Denied, planned"}, "cobrado demandará"),
        ({"event_type": "speech"}, "acusó Negó"),
        ({"since": "2024-03-07"}, "Negó es acusaron demandará"),
        ({"until": "06/03/2024"}, "acusó cobrado"),
        ({"since": "2024-03", "until": "2024-03"}, "acusó Negó es"),
        ({"since": datetime.date(2021, 12, 31), "until": 2023}, "cobrado"),
        ({"until": "2018"}, ""),
        ({"min_score": 0.5, "who": "Ferrer"}, "soborno"),
        ({"lemma": "Sobornar"}, "soborno"),
        ({"lemma": "soborno,cobrar"}, "cobrado soborno"),
        ({"role": "argM-tmp"}, "acusó"),
        ({"role": "argM"}, "acusó"),
        ({"role": "place"}, "acusó"),
    ],
)
def test_the_command_and_python_keep_the_same_frames(cli, parsed, conditions, predicates):
    assert (
        read_column(cli("convert", parsed, "--to", "csv", *make_options(conditions)).out, "predicate")
        == predicates.split()
    )
    assert list(papeles.event_table(ARCHIVE, **conditions).predicate) == predicates.split()
    assert [f.text for d in papeles.select(ARCHIVE, **conditions) for f in d.frames] == predicates.split()


def test_parse_filters_as_convert_does(cli, write):
    raw = write("a.csv", "id,texto\n1,El juez firmó la orden. La empresa pagó la multa.\n")
    parsed = write("a.jsonl", cli("parse", raw, "--to", "jsonl").out)
    output = cli("parse", raw, "--who", "JUEZ", "--to", "csv").out
    assert output == cli("convert", parsed, "--who", "JUEZ", "--to", "csv").out and read_column(output, "verb") == [
        "firmar"
    ]


@pytest.mark.parametrize(
    ("conditions", "quotes"),
    [
        ({"speaker": "Ferrer"}, ["Todo es falso", "Ganaremos"]),
        ({"speaker": "Ferrer", "since": "2024-04"}, ["Ganaremos"]),
        ({"lemma": "ser"}, ["Todo es falso"]),
        ({"lemma": "acusar"}, []),
    ],
)
def test_quotations_are_filtered(conditions, quotes):
    assert list(papeles.quote_table(ARCHIVE, **conditions).quote) == quotes


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({"role": "argM-time"}, "no role 'argm-time'"),
        ({"role": "cargo"}, "no role 'cargo'"),
        ({"role": "tema2"}, "no role 'tema2'"),
        ({"factuality": "false"}, "choose from asserted, denied"),
        ({"event_type": "act"}, "choose from action"),
        ({"since": "ayer"}, "'ayer' is not a date"),
        ({"since": "2024-13"}, "'2024-13' is not a date"),
        ({"since": "2025", "until": "2024-12"}, "no day is both"),
        ({"min_score": 80}, "between 0 and 1"),
        ({"who": " "}, "no letters"),
    ],
)
def test_a_filter_that_can_match_nothing_is_refused(cli, parsed, conditions, message):
    assert message in cli("convert", parsed, "--to", "csv", *make_options(conditions), status=2).err
    assert message in cli("parse", "--text", "Llueve.", *make_options(conditions), status=2).err
    with pytest.raises(papeles.PapelesError, match=message):
        papeles.event_table(ARCHIVE, **conditions)


@pytest.mark.parametrize("role", ["A0", "AM-TMP", "ARGM-NEG", "C-A1", "PBArg_0", "argL-null", "arg2-efi"])
def test_other_treebanks_roles_are_known(role):
    assert Filter.of(role=role).role == (role.lower(),)


@pytest.mark.parametrize("asked", [["--factuality", "denied"], ["--speaker", "Soto"], ["--table", "quotes"]])
def test_a_layer_that_the_input_lacks_is_not_an_empty_answer(cli, test_file, asked):
    assert "was not analysed for" in cli("convert", test_file, "--to", "csv", *asked, status=2).err


@pytest.mark.parametrize("source", ["conllu", "conll09", "jsonl"])
@pytest.mark.parametrize("target", ["conllu", "conll09", "jsonl"])
def test_convert_filters_treebanks(cli, train_file, tmp_path, source, target):
    whole, filtered = tmp_path / f"a.{source}", tmp_path / f"b.{target}"
    cli("convert", train_file, "-o", whole)
    cli("convert", whole, "--lemma", "firmar", "-o", filtered)

    def frames(path):
        return [(f.lemma, [a.role for a in f.arguments]) for sentence in papeles.read(path) for f in sentence.frames]

    assert [] != frames(filtered) == [frame for frame in frames(whole) if frame[0] == "firmar"] != frames(whole)
