"""Turn search words into an FTS5 expression, and find them in a text."""

import re
from collections.abc import Iterator

import msgspec

from papeles.errors import PapelesError
from papeles.events.search_terms import Term, guess_lemmas, split_terms
from papeles.store.entities import find_exact_entities
from papeles.store.records import Span
from papeles.store.sql import IN_LIST, Store, encode_list
from papeles.text.names import fold_text

MAX_TERMS = 32
_MAX_NAME_WORDS = 7
_MIN_LEMMA_SHARE = 0.1  # of a form's occurrences; a rarer lemma is probably the tagger's error
_PARTICIPLE = re.compile(r"(ad|id)[oa]s?$|[aiu](ts?|da|des)$")
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\xad])+")

decode_name_spans = msgspec.json.Decoder(list[tuple[int, int, int]]).decode


class TextQuery:
    """`expression` matches the `text` and `names` columns of a full-text table. It is empty if there are no terms."""

    def __init__(self, store: Store, words: str) -> None:
        self.store, self.forms, self.name_ids = store, set[str](), set[int]()
        terms = split_terms(words)
        if len(terms) > MAX_TERMS:
            raise PapelesError(f"a search may have up to {MAX_TERMS} words, got {len(terms)}")
        self.expression = " AND ".join(self._iter_conditions(terms))

    def _iter_conditions(self, terms: list[Term]) -> Iterator[str]:
        """Take the longest run of terms that is a name, which its words or any of its aliases then match."""
        while terms:
            for size in range(min(len(terms), _MAX_NAME_WORDS), 0, -1):
                if name_ids := self._find_name_ids(terms[:size]):
                    break
            condition = " AND ".join(map(self._match_term, terms[:size]))
            self.name_ids.update(name_ids)
            yield f"(({condition}) OR names: ({' OR '.join(map(str, name_ids))}))" if name_ids else condition
            terms = terms[size:]

    def _find_name_ids(self, terms: list[Term]) -> list[int]:
        if any(term.is_phrase for term in terms):
            return []
        entities = find_exact_entities(self.store, " ".join(term.text for term in terms))
        rows = self.store.execute(f"SELECT id FROM names WHERE entity {IN_LIST}", [encode_list(e.id for e in entities)])
        return [name_id for (name_id,) in rows]

    def _match_term(self, term: Term) -> str:
        folded = fold_text(term.text)
        forms = {folded} if term.is_phrase or " " in folded else self._list_forms(term.text, folded)
        self.forms.update(word for form in forms for word in form.split())
        return "text: (" + " OR ".join(f'"{form}"' for form in sorted(forms)) + ")"

    def _list_forms(self, word: str, form: str) -> set[str]:
        """Return the store's forms of the lemmas that `word` has in the store, or could have."""
        counts = dict(self.store.execute("SELECT lemma, count FROM lemmas WHERE form = ?", [form]).fetchall())
        lemmas = {form, *(lemma for lemma in counts if counts[lemma] >= _MIN_LEMMA_SHARE * sum(counts.values()))}
        if not counts or _PARTICIPLE.search(form):  # a participle's lemma may be an adjective's
            lemmas |= guess_lemmas(word)
        rows = self.store.execute(
            f"""SELECT form FROM lemmas AS own WHERE lemma {IN_LIST}
            AND count >= ? * (SELECT sum(count) FROM lemmas WHERE form = own.form)""",
            (encode_list(lemmas), _MIN_LEMMA_SHARE),
        )
        plurals = {f"{form}s", f"{form}es"} if len(form) > 3 else set()  # in case they were given another lemma
        return lemmas | plurals | {other for (other,) in rows}

    def find_highlights(self, text: str, names: str, offset: int) -> tuple[Span, ...]:
        """Return the disjoint spans of `text` that match. `names` is its row's column, and `offset` its start."""
        spans = [
            match.span() for match in _WORD.finditer(text) if fold_text(match[0].replace("\xad", "")) in self.forms
        ]
        spans += [
            (start - offset, end - offset)
            for name_id, start, end in decode_name_spans(names)
            if name_id in self.name_ids and end - offset <= len(text)
        ]
        highlights: list[Span] = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if not highlights or start >= highlights[-1][1]:
                highlights.append((start, end))
        return tuple(highlights)
