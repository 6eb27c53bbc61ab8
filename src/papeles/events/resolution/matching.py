"""The rules that decide which entity a name is, from its variants and the fuller names that it may shorten.

A short form depends only on names with more words, so the result does not depend on the order of the documents.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from papeles.events.resolution.appearances import compute_name_id
from papeles.events.resolution.lexicon import load_lexicon, make_key

_DOMINANT_SHARE = 0.8
_MAX_WORDS = 7  # of a person's name; a longer one is several names run together
_MIN_SPECIFIC_ACRONYM_LENGTH = 4
_MIN_CONVINCING_DOCUMENTS = 3

type ContextCheck = Callable[[int], bool]  # whether an entity's documents may be on the subject of the short form's


class Variant(NamedTuple):
    """The appearances of one key with one office."""

    office: str
    type: str | None
    document_count: int


class Candidate(NamedTuple):
    """A variant of a fuller name."""

    entity_id: int
    key: str
    office: str
    type: str | None
    document_count: int
    attested_count: int  # the documents that give both forms for one entity


def list_short_forms(key: str, name_type: str | None, aliases: Iterable[str]) -> dict[str, bool]:
    """Map each key that may shorten `key` to whether it is among `aliases`."""
    words, alias_keys = key.split(), {make_key(alias): alias for alias in aliases}
    if len(words) < 2:
        return {}
    if name_type == "person":
        return {form: form in alias_keys for form in _list_person_forms(words)}
    return {form: True for form, alias in alias_keys.items() if _shortens_organization(alias, form, words)}


def _list_person_forms(words: list[str]) -> set[str]:
    lexicon, size = load_lexicon(), len(words)
    if size > _MAX_WORDS or words[0] in lexicon.offices:  # `Director de Muface`
        return set()
    forms = [words[first:last] for first in range(size) for last in range(max(2, first + 1), size + 1)]
    forms += [[words[0], *words[first:last]] for first in range(2, size) for last in range(first + 1, size + 1)]
    forms = [
        form for form in forms if all(len(word) > 1 or word in lexicon.particles for word in form)
    ]  # `George W. Bush`
    initials = "".join(word[0] for word in words if word not in lexicon.particles)
    endings = lexicon.particles | lexicon.given_names
    kept = {" ".join(form) for form in forms if len(form) < size and form[-1] not in endings}
    return kept | {initials} if len(initials) > 2 else kept


def _shortens_organization(alias: str, form: str, words: list[str]) -> bool:
    """Accept an acronym, or the name less its first noun. `Gobierno` does not shorten `Gobierno de Aragón`."""
    if " " not in form and sum(map(str.isupper, alias)) > 1:
        return _is_acronym(form, words)
    return words[1:] == form.split() and words[0] in load_lexicon().optional_first_words


def _is_acronym(form: str, words: list[str]) -> bool:
    """Test whether the letters of `form`, with doubled ones as in `CCOO` counted once, occur in order in `words`."""
    letters = iter("".join(words))
    single = form[::2] if form[::2] == form[1::2] and len(form) > 2 else form
    return form not in words and form[0] == words[0][0] and all(letter in letters for letter in single)


def have_conflict(office: str, other: str) -> bool:
    """Test whether one person is unlikely to hold both offices."""
    lexicon = load_lexicon()
    (noun, _, place), (other_noun, _, other_place) = office.partition(":"), other.partition(":")
    if noun == other_noun:
        are_places_disjoint = bool(place and other_place) and place not in other_place and other_place not in place
        return noun in lexicon.local_offices and are_places_disjoint
    return noun in lexicon.fields and lexicon.fields[noun] != lexicon.fields.get(other_noun, lexicon.fields[noun])


def _is_same_office(office: str, other: str) -> bool:
    return bool(office) and (office == other or office == other.partition(":")[0] or other == office.partition(":")[0])


def _get_dominant[Item](counts: Counter[Item]) -> Item | None:
    top = counts.most_common(1)
    return top[0][0] if top and top[0][1] >= _DOMINANT_SHARE * counts.total() > 0 else None


def _group_namesakes(variants: Sequence[Variant]) -> dict[str, list[Variant]]:
    """Group the variants of one full name by person. The key is an office that tells the group apart, or is empty."""
    groups: dict[str, list[Variant]] = {}
    for variant in sorted(variants, key=lambda item: (":" not in item.office, -item.document_count, item.office)):
        if any(have_conflict(variant.office, other.office) for other in variants):
            fitting = [name for name, group in groups.items() if not _conflicts_with_any([variant], group)]
            if len(fitting) < 2:
                groups.setdefault(fitting[0] if fitting else variant.office, []).append(variant)
    sizes = Counter({name: sum(item.document_count for item in group) for name, group in groups.items()})
    unassigned = [variant for variant in variants if all(variant not in group for group in groups.values())]
    if (dominant := _get_dominant(sizes)) is not None:
        unassigned += groups.pop(dominant)
    return groups | {"": unassigned} if unassigned else groups


def _conflicts_with_any(variants: Sequence[Variant], others: Sequence[Variant]) -> bool:
    return any(have_conflict(variant.office, other.office) for variant in variants for other in others)


def _count_by_entity(candidates: Iterable[Candidate], field: str) -> Counter[int]:
    counts = Counter[int]()
    for candidate in candidates:
        counts[candidate.entity_id] += getattr(candidate, field)
    return counts


def _choose_person(
    key: str, variants: Sequence[Variant], candidates: Sequence[Candidate], fits_context: ContextCheck
) -> int | None:
    offices = [variant.office for variant in variants if variant.office]
    excluded = {item.entity_id for item in candidates if any(have_conflict(office, item.office) for office in offices)}
    candidates = [item for item in candidates if item.entity_id not in excluded]
    sizes, attested = (_count_by_entity(candidates, field) for field in ("document_count", "attested_count"))
    holders = {item.entity_id for item in candidates if any(_is_same_office(office, item.office) for office in offices)}
    if holders:
        return _get_dominant(Counter({entity: sizes[entity] for entity in holders}))

    entity = _get_dominant(attested if attested.total() else sizes)
    if entity is None:
        return None
    full_keys = [item.key for item in candidates if item.entity_id == entity]
    if " " not in key:
        is_initials = len(key) >= _MIN_SPECIFIC_ACRONYM_LENGTH and not any(key in full_key for full_key in full_keys)
        rival_size = max((size for other, size in sizes.items() if other != entity), default=0)
        is_usual = attested[entity] >= _MIN_CONVINCING_DOCUMENTS and sizes[entity] > 3 * rival_size
        if is_usual or entity != _get_dominant(sizes):
            return entity if is_usual else None
        is_well_known = sizes[entity] >= _MIN_CONVINCING_DOCUMENTS and (is_initials or attested[entity] > 1)
        return entity if is_well_known or ((attested[entity] or is_initials) and fits_context(entity)) else None
    if not attested[entity]:  # three words that end a fuller name are specific enough to need no document
        return entity if key.count(" ") > 1 and any(full_key.endswith(key) for full_key in full_keys) else None
    # A well-known `Pedro Sánchez` is not the `Pedro Sánchez Gómez` of one document.
    is_better_known = sum(variant.document_count for variant in variants) > 3 * sizes[entity]
    return None if is_better_known and not is_surname(key, candidates) else entity


def _choose_body(key: str, candidates: Sequence[Candidate], fits_context: ContextCheck) -> int | None:
    attested = _count_by_entity(candidates, "attested_count")
    entity = _get_dominant(attested)
    if entity is None or len(key) >= _MIN_SPECIFIC_ACRONYM_LENGTH:
        return entity
    is_established = len(key) > 2 and attested[entity] >= _MIN_CONVINCING_DOCUMENTS
    return entity if is_established or fits_context(entity) else None


def is_surname(key: str, candidates: Sequence[Candidate]) -> bool:
    """Test whether `key` lacks the given name of every person whom it may shorten."""
    first_words = {item.key.partition(" ")[0] for item in candidates if item.type == "person"}
    return " " not in key or (bool(first_words) and key.partition(" ")[0] not in first_words)


def assign_entities(
    key: str, variants: Sequence[Variant], candidates: Sequence[Candidate], fits_context: ContextCheck
) -> dict[str, int]:
    """Return the entity id of each variant of `key`, by office."""
    own_id, places = compute_name_id(key), load_lexicon().places
    people = [item for item in candidates if item.type == "person"]
    bodies = [item for item in candidates if item.type != "person"]
    person_count = sum(item.document_count for item in variants if item.type == "person")
    other_count = sum(item.document_count for item in variants) - person_count
    # Taggers give one name several types, so the documents that also give a fuller form have a vote too.
    is_person = person_count + sum(item.attested_count for item in people) > other_count + sum(
        item.attested_count for item in bodies
    )
    if key in places:
        return {variant.office: compute_name_id(places[key]) for variant in variants}
    if is_person and not is_surname(key, people):
        return {
            variant.office: _choose_person(key, group, people, fits_context) or compute_name_id(key, name)
            for name, group in _group_namesakes(variants).items()
            for variant in group
        }
    default_id = (
        _choose_person(key, (), people, fits_context) if is_person else _choose_body(key, bodies, fits_context)
    ) or own_id
    return {
        variant.office: (_choose_person(key, [variant], people, fits_context) or own_id)
        if variant.office
        else default_id
        for variant in variants
    }
