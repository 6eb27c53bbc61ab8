"""Conjugate Spanish and Catalan verbs, and find which verbs a word is a form of.

The rules are in `data/verbs.*.toml`. A verb takes the rows of its conjugation, overlaid with those of its model.

- A row is named by mood, tense and variety. Its cells are the six persons, or a participle's four forms. `/` parts
  alternatives, `-` is no form and `0` is no ending. A list of rows gives several sets of forms.
- Endings go on the root until a cell such as `stressed:` names another stem. After `word:` come whole forms of the verb
  that the model is named for, to which a compound adds its prefix.
- A model's `stems` are changes to the root: `e>ie` replaces its last `e`, and `>g` adds `g`.
- A model is for its `verbs`, and for all that end like one of its `families`. It starts from the models it is `like`.
- Accents are written as compounds need them (`detén`), and monosyllables lose them (`ten`).
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

LANGUAGES = ("es", "ca")
DATA = Path(__file__).parent / "data"

_UNACCENTED = "".join(map(chr, range(256))).translate(str.maketrans("áàéèíïóòúü", "aaeeiioouu"))
_VARIETIES = ("voseo", "valencian", "balearic")
_PERSONS = [(person, num, None) for num in "sp" for person in "123"]
_PARTICIPLES = [(None, num, gen) for num in "sp" for gen in "mf"]
_BORROWED_IMPERATIVES = {("3", "s"), ("1", "p"), ("3", "p")}  # from the present subjunctive
_MONOSYLLABLE = {
    "es": re.compile(r"[^aeiouáéíóú]*(?:[iu]?[áéó]i?|u?í)[^aeiouáéíóú]*"),
    "ca": re.compile(r"[^aeiouàèéíòóúï]*[àèéíòóú][^aeiouàèéíòóúï]*"),
}
_ALTERNATING_VOWELS = ("e", "i", "o", "u", "go")
_MAX_ENDING_LENGTH = 8
_MAX_WORD_LENGTH = 40


class Form(NamedTuple):
    text: str
    mood: str
    tense: str | None = None
    person: str | None = None
    num: str | None = None
    gen: str | None = None
    variety: str = ""


class _Cell(NamedTuple):
    stem: str
    ending: str
    tags: tuple[Any, ...]  # a form's fields after its text
    model: str  # whose row it is


class _Table(NamedTuple):
    changes: dict[str, list[str]]  # what makes each stem of the root
    cells: list[_Cell]
    by_end: dict[str, list[_Cell]]

    def find_cells(self, word: str) -> list[_Cell]:
        return [cell for start in range(len(word) + 1) for cell in self.by_end.get(word[start:], ())]


def strip_accents(word: str) -> str:
    return word if word.isascii() else word.translate(_UNACCENTED)


def _parse_cells(name: str, rows: str | list[str], model: str) -> Iterator[_Cell]:
    mood, *rest = name.split()
    variety = rest.pop() if rest and rest[-1] in _VARIETIES else ""
    tense = rest[0] if rest else None
    agreements_by_mood: Any = {"pastparticiple": _PARTICIPLES, "gerund": [(None,) * 3], "infinitive": [(None,) * 3]}
    for row in [rows] if isinstance(rows, str) else rows:
        stem, agreements = "root", iter(agreements_by_mood.get(mood, _PERSONS))
        for cell in row.split():
            if cell.endswith(":"):
                stem = cell[:-1]
                continue
            agreement = next(agreements)
            for ending in cell.replace("0", "").split("/") if cell != "-" else ():
                yield _Cell(stem, ending, (mood, tense, *agreement, variety), model)
                if (mood, tense) == ("subjunctive", "present") and agreement[:2] in _BORROWED_IMPERATIVES:
                    yield _Cell(stem, ending, ("imperative", None, *agreement, variety), model)


def _is_row(key: str) -> bool:
    return key not in ("like", "stems", "verbs", "families")


def _apply_stem_change(root: str, old: str, new: str) -> str:
    before, found, after = root.rpartition(old) if old else (root, ">", "")
    return before + new + after if found else root


class Verbs:
    """One language's verbs. Only the tables of endings and stems are read at first; forms are made when asked for."""

    def __init__(self, language: str) -> None:
        data = tomllib.loads((DATA / f"verbs.{language}.toml").read_text("utf-8"))
        listed = (DATA / f"infinitives.{language}.txt").read_text("utf-8").split("\n\n")[-1].split()
        self.infinitives = frozenset(listed)
        self._accented = {strip_accents(verb): verb for verb in listed if not verb.isascii()}
        self._language, self._fallbacks = language, data["fallbacks"]
        self._conjugations, self._models = data["conjugations"], data["models"]
        self._spelling = {
            key: [(re.compile(old), new) for old, new in rules] for key, rules in data["spelling"].items()
        }
        self._respellings = data["analysis"]["respelt"]
        self._roots = frozenset([strip_accents(verb[:-2]) for verb in listed])
        self._accented_monosyllables = data["analysis"]["accented_monosyllables"].split()
        self._by_verb: dict[str, list[str]] = defaultdict(list)
        self._by_family: dict[str, str] = {}
        self._submodels: dict[str, list[str]] = defaultdict(list)
        self._vowel_changes: set[tuple[str, str]] = set()  # anywhere in a root
        self._end_changes: dict[str, set[str]] = defaultdict(set)
        self._endings: set[str] = set()
        self._whole_forms: dict[str, set[str]] = defaultdict(set)
        for name, model in [*self._conjugations.items(), *self._models.items()]:
            self._index_model(name, model)
        self._get_table = cache(self._make_table)
        self._get_infinitives = lru_cache(maxsize=1 << 11)(self._find_infinitives)
        self._get_regular_endings = cache(self._index_regular_endings)
        self._get_junction = cache(self._spell_junction)
        self._get_models = lru_cache(maxsize=1 << 11)(self._find_models)

    def _index_model(self, name: str, model: dict[str, Any]) -> None:
        for verb in model.get("verbs", "").split():
            self._by_verb[verb].append(name)
        for parent in model.get("like", "").split():
            self._submodels[parent].append(name)
        self._by_family |= dict.fromkeys(model.get("families", "").split(), name)
        for change in model.get("stems", {}).values():
            old, new = strip_accents(change).rstrip("!").split(">")
            if old in _ALTERNATING_VOWELS and new[-1:] in "eiu" and not new.endswith(("gu", "qu")):
                self._vowel_changes.add((old, new))
            else:
                self._end_changes[new].add(old)
        for key in filter(_is_row, model):
            whole = False
            for cell in strip_accents(" ".join(rows) if isinstance(rows := model[key], list) else rows).split():
                if cell.endswith(":"):
                    whole = cell == "word:"
                    continue
                for ending in cell.replace("0", "").split("/"):
                    if whole:
                        self._whole_forms[ending].add(name)
                    else:  # `leyó` and `gruñó` have the ending `ió`
                        self._endings |= {ending, ending.removeprefix("i"), "y" + ending.removeprefix("i")}

    def _find_models(self, lemma: str) -> list[str]:
        families = (self._by_family.get(lemma[start:]) for start in range(len(lemma)))
        return self._by_verb.get(lemma) or [next(filter(None, families), "regular")]

    def _get_ancestry(self, name: str, models: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        parents = [self._get_ancestry(parent, models) for parent in models[name].get("like", "").split()]
        return [*(model for line in parents for model in line), (name, models[name])]

    def _make_table(self, conjugation: str, name: str) -> _Table:
        stems: dict[str, str] = {}
        rows: dict[str, tuple[Any, str]] = {}
        for owner, model in self._get_ancestry(conjugation, self._conjugations) + self._get_ancestry(
            name, self._models
        ):
            stems |= model.get("stems", {})
            rows |= {key: (model[key], owner) for key in filter(_is_row, model)}
        given = dict(stems)
        for stem, others in self._fallbacks.items():
            stems.setdefault(stem, next((given[other] for other in others if other in given), ">"))
        cells = [cell for key, (row, owner) in rows.items() for cell in _parse_cells(key, row, owner)]
        if "infinitive" not in rows:
            cells.insert(0, _Cell("lemma", "", ("infinitive", None, None, None, None, ""), name))
        by_end = defaultdict(list)
        for cell in cells:  # spelling rules may change an ending's first `i`
            by_end[strip_accents(cell.ending).removeprefix("i")].append(cell)
        return _Table({stem: change.split(">") for stem, change in stems.items()}, cells, dict(by_end))

    def _spell_junction(self, conjugation: str, tail: str, ending: str) -> str:
        junction = f"{tail}+{ending}"
        for pattern, replacement in self._spelling.get(conjugation, self._spelling["other"]):
            if pattern.search(junction):  # seldom, and quicker than `sub`
                junction = pattern.sub(replacement, junction)
        return junction.replace("+", "")

    def generate_forms(self, lemma: str, word: str = "") -> Iterator[Form]:
        """Conjugate a verb; given an unaccented `word`, leave out the forms that cannot match it."""
        conjugation = strip_accents(lemma[-2:])
        if conjugation not in self._conjugations:
            return
        # `conèixer` is stressed on its root only in the infinitive
        root = lemma[:-2] if self._language == "es" or conjugation != "er" else strip_accents(lemma[:-2])
        for name in self._get_models(lemma):
            table = self._get_table(conjugation, name)
            for cell in table.find_cells(word) if word else table.cells:
                if cell.stem == "lemma":
                    text = lemma
                elif cell.stem == "word":
                    text = (lemma.removesuffix(cell.model) if lemma.endswith(cell.model) else "") + cell.ending
                else:
                    stem = _apply_stem_change(root, *table.changes[cell.stem]) if cell.stem in table.changes else root
                    text = stem[:-2] + self._get_junction(conjugation, stem[-2:], cell.ending)
                if len(text) < 7 and not text.isascii() and self._loses_accent(text):
                    text = strip_accents(text)
                yield Form(text, *cell.tags)

    def _index_regular_endings(self, conjugation: str) -> dict[str, list[tuple[Any, ...]]]:
        """List the tags of each ending of a conjugation."""
        tags: dict[str, list[tuple[Any, ...]]] = {}
        for cell in self._get_table(conjugation, "regular").cells if conjugation in self._conjugations else ():
            tags.setdefault(cell.ending, []).append(cell.tags)
        return tags

    def is_regular_form(self, word: str, lemma: str, *tags: str | None) -> bool:
        """Return whether a word is its verb's root and the usual ending for a mood, tense, person and number."""
        root = lemma[:-2]
        endings = self._get_regular_endings(lemma[-2:]).get(word[len(root) :], ()) if word.startswith(root) else ()
        return any(ending_tags[: len(tags)] == tags for ending_tags in endings)

    def _loses_accent(self, text: str) -> bool:
        return text not in self._accented_monosyllables and bool(_MONOSYLLABLE[self._language].fullmatch(text))

    def generate_roots(self, word: str) -> Iterator[str]:
        """Yield what may be left of an unaccented word without its ending, as an infinitive would spell it."""
        for cut in range(max(0, len(word) - _MAX_ENDING_LENGTH), len(word) + 1):
            if word[cut:] in self._endings:
                yield (stem := word[:cut])
                for end, was in self._respellings:
                    if stem.endswith(end):
                        yield stem.removesuffix(end) + was

    def find_candidates(self, word: str) -> set[str]:
        """Undo every change that could have made an unaccented word, and keep the infinitives that exist."""
        guesses = {word}.union(*map(self._get_infinitives, self.generate_roots(word)))
        for start in range(len(word)):
            for model in self._whole_forms.get(word[start:], ()):
                guesses.add(word[:start] + strip_accents(model))
                if not start:
                    guesses.update(self._submodels[model])
        return self._filter_known(guesses)

    def _find_infinitives(self, stem: str) -> tuple[str, ...]:
        roots = [stem, *[_apply_stem_change(stem, new, old) for old, new in self._vowel_changes if new in stem]]
        for cut in range(max(0, len(stem) - _MAX_ENDING_LENGTH), len(stem) + 1):
            for old in self._end_changes.get(stem[cut:], ()):
                roots.append(stem[:cut] + old)
        return tuple([root + ending for root in self._roots.intersection(roots) for ending in self._conjugations])

    def _filter_known(self, guesses: set[str]) -> set[str]:
        return (guesses & self.infinitives) | {self._accented[guess] for guess in guesses if guess in self._accented}


@cache
def load_verbs(language: str) -> Verbs:
    if language not in LANGUAGES:
        raise ValueError(f"there are no verb paradigms for {language!r}; the languages are {', '.join(LANGUAGES)}")
    return Verbs(language)


def conjugate(lemma: str, language: str) -> list[Form]:
    """Return all of a verb's forms, which are regular if the verb is unknown, and none if it is no infinitive.

    >>> [form.text for form in conjugate("detener", "es") if form.tense == "past"][:3]
    ['detuve', 'detuviste', 'detuvo']
    """
    return list(dict.fromkeys(load_verbs(language).generate_forms(lemma)))


@lru_cache(maxsize=1 << 11)
def analyse_unaccented(bare: str, language: str) -> tuple[tuple[str, Form], ...]:
    """Analyse an unaccented word as if it might have any accents."""
    if not 0 < len(bare) <= _MAX_WORD_LENGTH:
        return ()
    known = load_verbs(language)
    analyses = (
        (lemma, form) for lemma in sorted(known.find_candidates(bare)) for form in known.generate_forms(lemma, bare)
    )
    return tuple(dict.fromkeys(analysis for analysis in analyses if strip_accents(analysis[1].text) == bare))


def analyse(word: str, language: str) -> list[tuple[str, Form]]:
    """Return every known verb and form that is spelt exactly as this lower-case word.

    >>> sorted({lemma for lemma, _ in analyse("fueron", "es")})
    ['ir', 'ser']
    """
    return [(lemma, form) for lemma, form in analyse_unaccented(strip_accents(word), language) if form.text == word]
