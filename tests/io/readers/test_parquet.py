"""Parquet files and partitioned data sets."""

import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_files import DAY, FIRST, SECOND, convert_to_records, read_documents


def test_a_text_nested_in_parquet(tmp_path):
    pq.write_table(pa.Table.from_pylist([{"post": {"date": "2024-03-05", "body": FIRST}}]), tmp_path / "a.parquet")
    [document] = read_documents(tmp_path / "a.parquet")
    assert (document.text, document.date) == (FIRST, datetime.date(2024, 3, 5))


def test_partition_columns_come_from_the_directory_names(cli, tmp_path):
    frame = pd.DataFrame({"date": ["2024-03-05", "2024-03-06"], "medio": ["El País/1", None], "n": [7, 8]})
    frame.assign(text=[FIRST, SECOND]).to_parquet(tmp_path / "news.parquet", partition_cols=list(frame))
    (tmp_path / "news.parquet/_SUCCESS").touch()
    documents, _ = convert_to_records(cli, tmp_path / "news.parquet")
    assert [(document["text"], document["date"], document["meta"]) for document in documents] == [
        (FIRST, "2024-03-05", {"date": "2024-03-05", "medio": "El País/1", "n": 7}),
        (SECOND, "2024-03-06", {"date": "2024-03-06", "medio": None, "n": 8}),
    ]


@pytest.mark.parametrize(("frequency", "date"), [("D", DAY), ("h", DAY), ("M", None)])
def test_pandas_periods(tmp_path, frequency, date):
    periods = pd.PeriodIndex(["2024-03-05", None], freq=frequency)
    pd.DataFrame({"date": periods, "text": [FIRST, SECOND]}).to_parquet(tmp_path / "a.parquet")
    first, second = read_documents(tmp_path / "a.parquet")
    assert (first.date, first.meta["date"], second.date) == (date, str(periods[0]), None)
