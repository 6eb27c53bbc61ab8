"""Dates in the names of AnCora and CESS files."""

import datetime
import shutil

import pytest

import papeles


@pytest.mark.parametrize(
    ("name", "date"),
    [("108_20000301_c", datetime.date(2000, 3, 1)), ("7_20001341", None), ("2000060111_5-2", None)],
)
def test_a_news_item_is_dated_by_its_name(test_file, tmp_path, name, date):
    [document] = papeles.read_documents(shutil.copy(test_file, tmp_path / f"{name}.tbf.xml"))
    assert document.date == date
