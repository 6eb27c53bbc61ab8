"""Give each frame the date that its time phrases name."""

import re
from bisect import bisect_right
from datetime import date

from msgspec.structs import replace

from papeles.components.dates.periods import Period, resolve_expression
from papeles.components.dates.phrases import DateExpression, DatePoint
from papeles.components.dates.spans import parse_argument
from papeles.components.dates.vocabulary import get_word_list, normalize_phrase
from papeles.components.stage import Stage
from papeles.document import Argument, Document, Frame, Layer, Quote, Sentence
from papeles.syntax.node import Node

_TIME_ROLES = ("tmp", "TMP")
_OBJECT_ROLES = frozenset({"arg1-pat", "arg1-tem"})
_EXTENT_ROLE = "arg2-ext"
_YEAR_SCOPE = 600  # how many characters back a year still sets the time of a narrative
_YEAR = re.compile(r"(?<![\d.,-])(?:1[5-9]|20)\d\d(?![.,]?\d)")
_IN_YEAR = re.compile(r"(?i)(?:en|el) (\d{4})\b")
_FULL_DATE = re.compile(r"(?:[Ee]l |[Ll]['’])(?:[^\s_'’,]++[ _'’]){3,6}?del?[ _](?:[12]\d|dos[ _]mil|mil|año|l['’]any)")


def resolve_dates(document: Document) -> Document:
    resolver = _DateResolver(document)
    return replace(document, sentences=tuple(map(resolver.resolve_sentence, document.sentences)))


DATES = Stage(needs=Layer.ROLES | Layer.FACTUALITY, gives=Layer.DATES, run=resolve_dates)


class _DateResolver:
    """Holds what a document says about the day from which its relative dates count."""

    def __init__(self, document: Document) -> None:
        self.text, self.reference = document.text, document.date
        self.direct_quotes = [quote for quote in document.quotes if quote.direct]

    def resolve_sentence(self, sentence: Sentence) -> Sentence:
        frames = sentence.frames
        for index, frame in enumerate(frames):
            if (when := self._resolve_frame(frame, sentence)) != frame.when:
                frames = (*frames[:index], replace(frame, when=when), *frames[index + 1 :])
        return sentence if frames is sentence.frames else replace(sentence, frames=frames)

    def _resolve_frame(self, frame: Frame, sentence: Sentence) -> str | None:
        """Return the most precise of the phrases' dates, unless they disagree."""
        periods, unparsed_years = [], []
        for argument in frame.arguments:
            if argument.role.endswith(_TIME_ROLES):
                expression = parse_argument(argument, sentence)
                if not expression and (year := _IN_YEAR.match(argument.text or "")):  # as in `en 1993 y al PP`
                    unparsed_years.append(int(year[1]))
            elif argument.role in _OBJECT_ROLES and _FULL_DATE.match(argument.text or ""):
                expression = _parse_mislabelled_date(argument, frame, sentence)
            elif argument.role == _EXTENT_ROLE and (expression := parse_argument(argument, sentence)):
                if not expression.last.month:  # `duró del 3 al 17 de marzo`, but not `subió de 1500 a 2000`
                    continue
            else:
                continue
            if expression and (period := self._resolve(expression, frame, sentence)):
                periods.append(period)
        if not periods:
            return None
        narrowest = min(periods, key=lambda period: period.last - period.first)
        if any(not narrowest.first.year <= year <= narrowest.last.year for year in unparsed_years):
            return None
        return str(narrowest) if all(period.contains(narrowest) for period in periods) else None

    def _resolve(self, expression: DateExpression, frame: Frame, sentence: Sentence) -> Period | None:
        period = resolve_expression(expression, self.reference, _get_tense(frame, sentence))
        if period is None or expression.first.has_year or expression.last.has_year:
            return period
        return period if self._counts_from_reference(expression.last, period, frame, sentence) else None

    def _counts_from_reference(self, point: DatePoint, period: Period, frame: Frame, sentence: Sentence) -> bool:
        """Return False for a relative date that may count from another day than the document's."""
        if point.unit == "day" and not point.distance and frame.tense == "present" and frame.event_type == "state":
            return False  # `hoy es el mayor banco` means nowadays
        quote = frame.said_by and self._find_quote(frame.start)
        if quote and period.precision == "day" and not point.month:
            return self._find_speech_date(sentence) == self.reference
        if not quote and (point.unit not in (None, "weekend") or point.direction is not None):
            return True
        scope_start = sentence.start if point.weekday is not None else max(frame.start - _YEAR_SCOPE, 0)
        years = _YEAR.findall(self.text, scope_start, frame.start) or _YEAR.findall(sentence.text)
        if not years or period.first.year <= int(years[-1]) <= period.last.year:
            return True
        return _get_tense(frame, sentence) == frame.tense == "future" and int(years[-1]) < period.first.year

    def _find_quote(self, offset: int) -> Quote | None:
        index = bisect_right(self.direct_quotes, offset, key=lambda quote: quote.start) - 1
        return self.direct_quotes[index] if index >= 0 and offset < self.direct_quotes[index].end else None

    def _find_speech_date(self, sentence: Sentence) -> date | None:
        """Return the day on which a quotation was said, if its sentence gives it: `dijo hoy`."""
        for frame in sentence.frames:
            if frame.event_type == "speech" and not (frame.said_by and self._find_quote(frame.start)):
                when = self._resolve_frame(frame, sentence)
                if when and len(when) == len("yyyy-mm-dd"):
                    return date.fromisoformat(when)
        return None


def _parse_mislabelled_date(argument: Argument, frame: Frame, sentence: Sentence) -> DateExpression | None:
    """A full date has no preposition, so parsers take it for an object: `cerró el 1 de octubre de 1998`."""
    if frame.event_type == "state" or normalize_phrase(frame.lemma) in get_word_list("verbs_about_dates"):
        return None
    has_time_argument = any(other.role.endswith(_TIME_ROLES) for other in frame.arguments)
    expression = None if has_time_argument else parse_argument(argument, sentence)
    return expression if expression and expression.last.day and expression.last.has_year else None


def _get_tense(frame: Frame, sentence: Sentence) -> str | None:
    """Return whether the event is before or after the document's date, as far as its verb shows."""
    if frame.tense in (None, "present") and frame.factuality == "planned":
        return "future"
    feats = Node(sentence.tokens, frame.token).feats
    if feats.get("tense") == "conditional":
        return "present"  # `dijo que llegaría en mayo` is after the saying, which may be long before the document
    if frame.tense is None and frame.factuality == "asserted" and feats.get("posfunction") == "participle":
        return "past"
    return frame.tense
