import pytest

from papeles.components.quotations.marks import find_marked_spans


def list_marked_texts(text):
    return [[text[start:end] for start, end in s.parts] for s in find_marked_spans(text) if not s.nested]


@pytest.mark.parametrize("pair", ['""', "“”", "«»", "''", "‘’", "„“", '“"', "«”", "““", "””"])
def test_any_pair_of_marks_delimits_a_span(pair):
    assert list_marked_texts(f"Dijo: {pair[0]}No iré{pair[1]}, y l'amo se'n va anar.") == [["No iré"]]


def test_marks_nest_and_continue_across_paragraphs():
    assert list_marked_texts("«Me dijo “no” y 'basta'», contó.") == [["Me dijo “no” y 'basta'"]]
    assert (
        list_marked_texts("«Uno.\n\n»Dos.\n\n»Tres».")
        == list_marked_texts('"Uno.\n"Dos.\n"Tres".')
        == [["Uno.", "Dos.", "Tres"]]
    )
    assert list_marked_texts("“Uno.\n\nDos”.") == [["Uno.\n\nDos"]]
    assert list_marked_texts('Va signar l\'"acord de pau".') == [["acord de pau"]]


def test_a_missing_mark_does_not_invert_later_spans():
    assert list_marked_texts('"Uno.\n\nLuego dijo "dos" y "tres".') == [["Uno."], ["dos"], ["tres"]]
    assert list_marked_texts('Mide 27" y dijo "dos".') == [["dos"]]


def test_a_span_inside_another_is_nested():
    assert [(span.mark, span.nested) for span in find_marked_spans("«Me dijo “no”».")] == [("«", False), ("“", True)]


def test_a_dash_starts_dialogue_unless_it_may_start_a_list_item():
    assert [span.mark for span in find_marked_spans("—No iré.\n— Lavar.\n- Secar.")] == ["—", "-", "-"]
