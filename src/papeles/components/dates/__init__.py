"""When events happen: time phrases resolved by the document's date and the verb's tense."""

from papeles.components.dates.stage import DATES

__all__ = ["DATES"]
