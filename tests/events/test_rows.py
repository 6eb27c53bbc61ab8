import pytest
from fixtures import ARCHIVE
from msgspec.structs import replace

import papeles
from papeles.events.rows import events_of


@pytest.mark.parametrize(
    ("text", "verb", "expected"),
    [
        ("Ana Gil firmó el contrato y Luis Paz pagó la factura.", "firmar", "Ana Gil firmó el contrato"),
        ("Ana Gil firmó el contrato y Luis Paz pagó la factura.", "pagar", "Luis Paz pagó la factura"),
        ("Ana Gil dijo que no ha firmado el contrato.", "firmar", "no ha firmado el contrato"),
        ("«Todo es falso», dijo Ana Gil.", "decir", "«Todo es falso», dijo Ana Gil"),
    ],
)
def test_a_clause_has_its_own_words(nlp, text, verb, expected):
    assert [event.clause for event in events_of(nlp(text)) if event.frame.lemma == verb] == [expected]


def test_event_ids_are_unique_and_depend_only_on_the_input():
    ids = list(papeles.event_table([*ARCHIVE, replace(ARCHIVE[0], id="copy")]).event_id)
    assert len(set(ids)) == len(ids) == 11
    other_analysis = replace(ARCHIVE[1], model="other", sentences=ARCHIVE[1].sentences[1:])
    assert list(papeles.event_table(other_analysis).event_id) == [ids[5]]


def test_the_quotation_table_has_the_speakers_probability():
    scored = replace(ARCHIVE[0], quotes=(replace(ARCHIVE[0].quotes[0], score=0.75),))
    assert list(papeles.quote_table(scored).score) == [0.75]
