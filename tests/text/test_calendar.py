import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from papeles.errors import PapelesError
from papeles.text.calendar import is_day_first, read_date

DAY = datetime.date(2024, 3, 7)
WRITTEN = """
2024-03-07; 2024/3/7; 2024.03.07; 2024-03-07T23:30:00-06:00; 2024-03-07 00:10:00.123456+0100; 2024-03-07T10:00Z
07/03/2024; 7-3-24; 7.3.2024; 07/03/2024 18:05; 7/3/24 6:05 p. m.; 18:05 07/03/2024; 07/03/2024 - 18:05 CET
20240307; 20240307183000; 20240307T183000Z; 07032024; 45358; 45358,75; 1709812800; 1709812800000
jueves, 7 de marzo de 2024; 7 DE MARZO DEL 2024; Madrid, a 7 de marzo de 2024 a las 10:30 h; marzo 7, 2024
7 de març del 2024; dijous, 7 març 2024; 07-mar-24; 7 mar. 2024; 07MAR2024; 2024-Mar-07; marzo 07 de 2024
Thu, 07 Mar 2024 23:30:00 -0600; Thu Mar 07 23:30:00 +0000 2024; Thu Mar  7 23:30:00 CET 2024; March 7th, 2024
"""


@pytest.mark.parametrize("text", WRITTEN.strip().replace("\n", "; ").split("; "))
def test_dates_are_read_as_people_write_them(text):
    assert read_date(text) == DAY


def test_dates_are_read_as_programs_hold_them():
    late = datetime.datetime(2024, 3, 7, 23, 30, tzinfo=datetime.timezone(datetime.timedelta(hours=-6)))
    values = [DAY, late, pd.Timestamp(late), np.datetime64("2024-03-07T10:00:00.000000001"), 45358.5, 20240307.0]
    assert [read_date(value) for value in values] == [DAY] * len(values)
    assert type(read_date(late)) is datetime.date


def test_a_weekday_is_not_taken_for_a_month():
    assert read_date("mar, 2 abr 2024") == read_date("mar 02/04/2024") == datetime.date(2024, 4, 2)
    assert read_date("1r d’abril de 2024") == read_date("1.º de abril de 2024") == datetime.date(2024, 4, 1)


@pytest.mark.parametrize("value", [None, "", "  ", float("nan"), pd.NaT, pd.NA, "N/A", "0000-00-00 00:00:00"])
def test_an_empty_value_is_no_date(value):
    assert read_date(value) is None


@pytest.mark.parametrize(
    "value", ["ayer", "7 de marzo", "marzo de 2024", "marzo 2024", "2024-03", 2024, "7/3", "10:30", "31/02/2024", True]
)
def test_gaps_are_never_filled(value):
    with pytest.raises(PapelesError, match="date"):
        read_date(value)


def test_a_column_is_day_first_unless_it_shows_otherwise():
    assert is_day_first(["07/03/2024", None, DAY, "2024-03-25"])
    assert not is_day_first(["07/03/2024", "3/25/24 10:00"])
    assert is_day_first(["25/03/2024", "26/03/2024", "03/27/2024"])
    assert read_date("03/07/2024", day_first=False) == read_date("2024-03-07", day_first=False) == DAY
    assert read_date("03/25/2024") == read_date("25/03/2024", day_first=False) == datetime.date(2024, 3, 25)


@pytest.mark.parametrize(
    ("text", "year"), [("05/03/66", 1966), ("7-mar-24", 2024), ("8-mar-24", 1924), ("1/1/00", 2000), ("5/3/2066", 2066)]
)
def test_a_two_digit_year_is_not_after_the_latest_date(text, year):
    assert read_date(text, latest=DAY).year == year


def test_a_two_digit_year_is_never_in_the_future():
    today = datetime.date.today()
    assert read_date(f"{today:%d/%m/%y}") == today
    assert read_date(f"15/06/{(today.year + 10) % 100:02}").year == today.year - 90
    with pytest.raises(PapelesError, match="write its year in full"):
        read_date(f"{today + datetime.timedelta(days=7):%d/%m/%y}")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.dates(datetime.date(1969, 1, 1), datetime.date(2025, 12, 31)),
    st.sampled_from(["%Y%m%d", "%d%m%Y", "%d/%m/%y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y 10:00:00 GMT", "%c"]),
)
def test_what_strftime_writes_is_read_back(day, layout):
    assert read_date(day.strftime(layout)) == day
