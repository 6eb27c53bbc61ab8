import json

import pandas


def test_a_cells_length_is_counted_in_utf16_units(cli, write, tmp_path):
    source = write("a.jsonl", json.dumps({"text": "Ana Gil firmó.", "note": "a" + "🎉" * 20_000}))
    assert "1 cells were cut" in cli("parse", source, "-o", tmp_path / "a.xlsx").err
    [note] = pandas.read_excel(tmp_path / "a.xlsx", engine="calamine").note
    assert note.endswith("🎉[…]") and len(note.encode("utf-16-le")) // 2 == 32_766
