"""The publication date that a web page declares. No date is inferred from its prose, links or images."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from papeles.errors import FormatError
from papeles.text.calendar import read_date

# The `name`, `property` or `itemprop` of a `meta` element, in lower case and without separators; best first.
_META_NAMES = (
    "articlepublishedtime ogarticlepublishedtime ogpublishedtime datepublished publishedtime articlepublished "
    "publishdate publisheddate publicationdate pubdate ogpubdate parselypubdate sailthrudate citationpublicationdate "
    "citationdate dcdateissued dctermsissued dcdate dctermsdate date datecreated dcdatecreated dctermscreated"
).split()
_JSON_LD_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{1,100})"')
_DATE_CLASS = re.compile(r"(?<![a-z])(date|fecha|published|pubdate)(?![a-z])", re.IGNORECASE)
_MODIFICATION = re.compile(r"modif|updat|actuali[tz]", re.IGNORECASE)
_OTHER_CONTENT = re.compile(r"sidebar|related|relacion|comment|coment|widget|teaser", re.IGNORECASE)
_MAX_BYLINE_WORDS = 6  # besides the date


def _is_byline(element: Any, container: Any) -> bool:
    """Whether `element` dates `container`, and not a sentence, a comment or a link to another article."""
    for ancestor in (element, *element.iterancestors()):
        if ancestor is container:
            return True
        if ancestor.tag in ("aside", "nav", "article", "blockquote", "figure"):
            return False
        if _OTHER_CONTENT.search(f"{ancestor.get('class')} {ancestor.get('id')}"):
            return False
        if ancestor.tag in ("p", "li", "a"):
            other_words = ancestor.text_content().replace(element.text_content(), "", 1).split()
            is_sentence = bool(other_words) and other_words[-1].endswith(".")
            has_link = ancestor.tag == "li" and ancestor.find(".//a") is not None
            if is_sentence or has_link or len(other_words) > _MAX_BYLINE_WORDS:
                return False
    return False


def _iter_byline_dates(root: Any) -> Iterator[str]:
    """Yield the dates that are marked up in the `article` or `header` element around the headline."""
    for container in root.xpath("(.//article[.//h1])[last()] | .//header[h1][not(ancestor::article)][parent::main]"):
        for element in container.xpath(".//time | .//*[@class]"):
            if element.tag == "time" or _DATE_CLASS.search(element.get("class")):
                text = element.text_content()
                is_modification = _MODIFICATION.search(f"{element.get('class')} {element.get('itemprop')} {text}")
                if not is_modification and _is_byline(element, container):
                    yield element.get("datetime") or text


def _iter_declared_dates(root: Any) -> Iterator[str]:
    contents: dict[str, str] = {}
    for meta in root.xpath(".//meta[@content][not(ancestor::aside)]"):
        name = meta.get("property") or meta.get("name") or meta.get("itemprop") or ""
        contents.setdefault(re.sub("[^a-z]", "", name.lower()), meta.get("content"))
    declared = [contents.get(name, "") for name in _META_NAMES]
    yield declared[0]
    for script in root.xpath(".//script[@type='application/ld+json']/text()"):
        yield from _JSON_LD_DATE.findall(script)
    yield from declared[1:]
    for element in root.xpath(".//*[@itemprop='datePublished' or @pubdate][not(ancestor::aside)]"):
        yield element.get("datetime") or element.get("content") or element.text_content()
    yield from _iter_byline_dates(root)


def find_publication_date(root: Any) -> datetime.date | None:
    for value in _iter_declared_dates(root):
        with suppress(FormatError):
            if date := read_date(value):
                return date
    return None
