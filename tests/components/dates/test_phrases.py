"""Time phrases by themselves, with no parser."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from papeles.components.dates.periods import resolve_expression
from papeles.components.dates.phrases import parse_phrase

THURSDAY = datetime.date(2024, 3, 7)


def resolve(phrase, tense="past", reference=THURSDAY):
    expression = parse_phrase(phrase)
    period = expression and resolve_expression(expression, reference, tense)
    return period and str(period)


def parse_cases(table):
    rows = (line.split(" = ") for line in table.strip().splitlines())
    return [(phrase, date) for phrases, date in rows for phrase in phrases.split("; ")]


EXPLICIT = """
en 2019; el 2019; l'any 2019; en el año 2.019; el verano de 2019; en dos mil diecinueve; en 2019, en Madrid = 2019
el 5 de mayo de 1998; el 5 de maig del 1998; el 5/5/1998; el 05-05-98; el cinco de mayo del 98 = 1998-05-05
l’1 d’octubre de 2017; el 1.º de octubre de 2017; en las elecciones del primero de octubre de 2017 = 2017-10-01
a finales de marzo de 2020; el mes de març del 2020; EN MARZO DE 2020 = 2020-03
entre 2019 y 2021; de 2019 a 2021; desde 2019 hasta 2021; des del 2019 fins al 2021; en 2019-2021 = 2019/2021
del 2 al 28 de abril de 2002; entre el 2 i el 28 d'abril de 2002 = 2002-04-02/2002-04-28
entre octubre de 2019 y abril de 2020 = 2019-10/2020-04
en el tercer trimestre de 2020; entre julio y septiembre de 2020 = 2020-07/2020-09
en los años 80; als anys vuitanta; en la década de 1980; a finales de los 80 = 1980/1989
en el siglo XIX; en el siglo diecinueve = 1801/1900
el treinta y uno de octubre de mil novecientos ochenta y siete = 1987-10-31
el trenta-u d'octubre del mil nou-cents vuitanta-set = 1987-10-31
a los treinta y un días del mes de octubre del año mil novecientos ochenta y siete = 1987-10-31
el primer d'octubre de l'any mil nou-cents noranta-vuit; l'u d'octubre de mil nou cents noranta vuit = 1998-10-01
el diez y seis de junio del dos mil veintiuno; el setze de juny del dos mil vint-i-u; el 16-06-21 = 2021-06-16
en mil ochocientos doce; l'any mil vuit-cents dotze = 1812
el 05/03/66; el 5 de marzo del sesenta y seis = 1966-03-05
entre mil novecientos noventa y dos mil; entre los años 1990 y 2000; en la etapa 1990-2000 = 1990/2000
en el periodo 2015-2018; durant el període 2015–18; en el período comprendido entre 2015 y 2018 = 2015/2018
durante los años 2015 a 2018 = 2015/2018
en el periodo que va de 2015 a 2018; entre els anys 2015 i 2018; de dos mil quince a dos mil dieciocho = 2015/2018
en la temporada 1999-00; el curs 1999/2000; en los años 1999 y 2000 = 1999/2000
del 28 de diciembre al 4 de enero de 2020; del 28 de diciembre de 2019 al 4 de enero = 2019-12-28/2020-01-04
del 28 al 4 de gener del 2020; desde el 28/12/2019 hasta el 04/01/2020 = 2019-12-28/2020-01-04
de noviembre a febrero de 2020; entre los meses de noviembre y febrero de 2020 = 2019-11/2020-02
"""
PAST = """
ayer; anoche; ahir a la tarda; ayer, miércoles; a las 10.30 horas de ayer; la mañana del miércoles = 2024-03-06
hoy; esta mañana; aquest matí; este jueves; el jueves; el 7 de marzo = 2024-03-07
el martes; dimarts passat; anteayer; abans-d'ahir; hace dos días; el día 5; el martes 5; el 5 de este mes = 2024-03-05
el pasado jueves; el jueves de la semana pasada; el 29 de febrero = 2024-02-29
la semana pasada; la setmana passada; hace una semana = 2024-02-26/2024-03-03
hace dos semanas; hace quince días = 2024-02-19/2024-02-25
el pasado fin de semana; los días 2 y 3 de marzo = 2024-03-02/2024-03-03
en enero; el passat mes de gener; hace dos meses; en enero de este año = 2024-01
en marzo del año pasado = 2023-03
hace tres años; fa 3 anys = 2021
este año; enguany = 2024
hace treinta y cinco años; fa trenta-cinc anys = 1989
del 28 de desembre al 4 de gener; entre el veintiocho de diciembre y el cuatro de enero = 2023-12-28/2024-01-04
desde el viernes hasta el martes; entre divendres i dimarts; del viernes al martes = 2024-03-01/2024-03-05
desde el lunes hasta ayer = 2024-03-04/2024-03-06
"""
FUTURE = """
mañana; demà al matí; mañana por la mañana; el viernes; divendres que ve = 2024-03-08
pasado mañana; demà passat; dentro de dos días = 2024-03-09
el martes; dimarts; el próximo día 12 = 2024-03-12
el 12 de mayo = 2024-05-12
en enero = 2025-01
del 28 de diciembre al 4 de enero = 2024-12-28/2025-01-04
el 5/3/30 = 2030-03-05
el año que viene; l'any vinent; d'aquí a un any = 2025
"""
UNDATED = """
por la mañana; a las 10:30; a les set del matí; durante tres años; en dos días; 2000 veces; en 2000 ocasiones
los martes; cada lunes; un martes
de lunes a viernes; hace años; hace unos días; hace más de dos años; desde hace tres años
desde 2019; hasta el viernes; antes del 5 de mayo; dos días después; el lunes siguiente; en marzo de ese año; aquel día
en mil; en dos mil ocasiones; entre 2 y 5; entre 1500 y 2000 personas; el primer día; este curso; en el 1234/2015
durante treinta y seis años; a las diez y veinte
en 2019 y 2021; el último año; en los últimos meses; hoy en día; a los 80 años; a los 80; en el año 300 a. C.; en verano
el 31 de febrero; el martes 6 de marzo; hoy, lunes; mañana; en 2030; el 12 de marzo; en 1500 a.C.; cuando llegó; ²; .
"""


@pytest.mark.parametrize(("phrase", "date"), parse_cases(EXPLICIT))
def test_explicit_dates_need_no_document_date(phrase, date):
    assert resolve(phrase, tense=None, reference=None) == date


@pytest.mark.parametrize(("phrase", "date"), parse_cases(PAST))
def test_the_past_counts_back(phrase, date):
    assert resolve(phrase) == date
    assert resolve(phrase, reference=None) is None


@pytest.mark.parametrize(("phrase", "date"), parse_cases(FUTURE))
def test_the_future_counts_forward(phrase, date):
    assert resolve(phrase, "future") == date


@pytest.mark.parametrize("phrase", UNDATED.strip().replace("\n", "; ").split("; "))
def test_what_names_no_certain_date_in_the_past_gives_none(phrase):
    assert resolve(phrase) is None


def test_a_weekday_needs_a_direction():
    assert resolve("el martes", tense=None) is None
    assert resolve("el pasado martes", tense=None) == "2024-03-05"
    assert resolve("el jueves", "future") is None
    assert resolve("el 12 de octubre", "present") is None


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)), st.sampled_from([-1, 1]))
def test_the_nearest_tuesday_is_the_one_found_by_counting(reference, direction):
    days = (reference + datetime.timedelta(direction * step) for step in range(1, 8))
    phrase = "el próximo martes" if direction > 0 else "el pasado martes"
    assert resolve(phrase, None, reference) == next(day for day in days if day.weekday() == 1).isoformat()


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from((EXPLICIT + PAST + FUTURE + UNDATED).split()), max_size=7), st.dates())
def test_no_phrase_breaks_the_parser(words, reference):
    assert resolve(" ".join(words), "past", reference) != ""


def test_weekdays_in_the_present_tense_are_a_habit():
    assert resolve("del lunes al viernes", "present") is None


def spell_spanish(number):
    units = "uno dos tres cuatro cinco seis siete ocho nueve".split()
    teens = "diez once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve veinte".split()
    tens = "treinta cuarenta cincuenta sesenta setenta ochenta noventa".split()
    names = ["", *units, *teens, *(f"veinti{unit}" for unit in units)]
    names += [ten + suffix for ten in tens for suffix in ["", *(f" y {unit}" for unit in units)]]
    centuries = {0: "", 18: "mil ochocientos", 19: "mil novecientos", 20: "dos mil"}
    return f"{centuries[number // 100]} {names[number % 100]}".strip()


def spell_catalan(number):
    units = "u dos tres quatre cinc sis set vuit nou".split()
    teens = "deu onze dotze tretze catorze quinze setze disset divuit dinou vint".split()
    tens = "trenta quaranta cinquanta seixanta setanta vuitanta noranta".split()
    names = ["", *units, *teens, *(f"vint-i-{unit}" for unit in units)]
    names += [ten + suffix for ten in tens for suffix in ["", *(f"-{unit}" for unit in units)]]
    centuries = {0: "", 18: "mil vuit-cents", 19: "mil nou-cents", 20: "dos mil"}
    return f"{centuries[number // 100]} {names[number % 100]}".strip()


@pytest.mark.parametrize(("spell", "month"), [(spell_spanish, "marzo"), (spell_catalan, "març")])
def test_every_day_and_year_in_words(spell, month):
    for year in range(1800, 2100):
        day = year % 31 + 1
        assert resolve(f"el {spell(day)} de {month} de {spell(year)}", None, None) == f"{year}-03-{day:02}"
