"""Cluster a document's names by spelling: `Marta Ribas` with `Ribas`, and `Partido Popular` with `PP`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from papeles.components.words import get_words
from papeles.text.names import HONORIFICS, NameKey, get_name_key

_MAX_SHORTENED_WORDS = 7
_ACRONYM = "acronym"


class NameCluster(Struct, gc=False, eq=False):
    name: str  # the fullest form
    type: str | None


def is_acronym(name: str) -> bool:
    return name.isupper() and len(key := get_name_key(name)) == 1 and len(key[0]) > 1


def cluster_names(
    names: Iterable[tuple[str, str | None]], aliases: Iterable[tuple[str, str]] = ()
) -> dict[NameKey, NameCluster]:
    """Map the key of each (name, type) to its cluster. A short form that fits two clusters joins neither.

    `aliases` are the (acronym, name) pairs that the text itself equates, as in `Unión Europea (UE)`.

    >>> cluster_names([("Ribas", "person"), ("Marta Ribas", "person")])["ribas",].name
    'Marta Ribas'
    """
    spellings: dict[NameKey, str] = {}
    types: dict[NameKey, list[str | None]] = {}
    for name, name_type in names:
        key = get_name_key(name)
        types.setdefault(key, []).append(name_type)
        if key not in spellings or (spellings[key].isupper() and not name.isupper()):
            spellings[key] = name
    full_keys = {get_name_key(acronym): get_name_key(name) for acronym, name in aliases}

    order = {key: index for index, key in enumerate(types)}
    clusters: dict[NameKey, NameCluster] = {}
    by_short_form: dict[tuple[NameKey, str | None], NameCluster | None] = {}
    for key in sorted(types, key=len, reverse=True):
        name, seen_types = spellings[key], types[key]
        name_type = seen_types[0] if len(seen_types) == 1 else Counter(seen_types).most_common(1)[0][0]
        cluster = by_short_form.get((key, name_type))
        if cluster and name_type == "organization" and order[key] < order.get(get_name_key(cluster.name), 0):
            cluster = None  # `el Gobierno` may not be the `Gobierno de Aragón` that comes later
        cluster = clusters.get(full_keys.get(key, ())) or cluster
        if not cluster and len(key) == 1 and name.isupper():
            cluster = by_short_form.get((key, _ACRONYM))
        if not cluster and "person" in seen_types:
            cluster = by_short_form.get((key, "person"))
        cluster = cluster or NameCluster(_clean_person_name(name) if name_type == "person" else name, name_type)
        clusters[key] = cluster
        for form in _list_short_forms(key, name_type, "-" in name) if len(key) > 1 else ():
            by_short_form[form] = cluster if by_short_form.get(form, cluster) is cluster else None
    return clusters


def _clean_person_name(name: str) -> str:
    """Remove an honorific, and the second copy where a caption runs into the text: `Ana Gil Ana Gil`."""
    first, *rest = words = name.split() or [name]
    if len(words) > 3 and words == 2 * words[: len(words) // 2]:
        return " ".join(words[: len(words) // 2])
    return " ".join(rest) if rest and first.lower().rstrip(".") in HONORIFICS else name


@lru_cache(maxsize=4096)
def _list_short_forms(key: NameKey, name_type: str | None, has_hyphen: bool) -> list[tuple[NameKey, str | None]]:
    """List the short forms of a name, each with the type that it must have."""
    acronyms: list[tuple[NameKey, str | None]] = [(form, _ACRONYM) for form in _iter_acronyms(key)]
    if len(key) > _MAX_SHORTENED_WORDS or (has_hyphen and name_type != "person"):  # `PSC-PSOE` is not `PSOE`
        return acronyms
    parts = (part for part in _iter_parts(key, name_type) if part[0] not in get_words("particles") or len(part) > 1)
    return [(part, name_type) for part in parts] + acronyms


def _iter_parts(key: NameKey, name_type: str | None) -> Iterator[NameKey]:
    particles, word_count = get_words("particles"), len(key)
    if name_type == "person":
        yield from (key[first:last] for first in range(word_count) for last in range(first + 1, word_count + 1))
        yield from ((key[0], *key[first:]) for first in range(2, word_count))  # without the second given name
    elif name_type in ("organization", None):
        if name_type:
            yield from (key[:last] for last in range(1, word_count) if key[last - 1] not in particles)
        if particles.isdisjoint(key):
            yield from (key[first:] for first in range(1, word_count))
        elif key[0] in get_words("departments"):
            yield key[2:] or key


def _iter_acronyms(key: NameKey) -> Iterator[NameKey]:
    initials = [word[0] for word in key if word not in get_words("particles")]
    if len(initials) > 1:
        yield ("".join(initials),)
        yield ("".join(word[0] for word in key),)
        yield ("".join(letter * 2 for letter in initials),)  # of a plural: CCOO
