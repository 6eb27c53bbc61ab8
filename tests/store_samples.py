"""Documents that only mention names, and a dump of a store, for the tests of entity resolution and of the store."""

import re

from fixtures import make_document, make_event, make_person

from papeles import Document, Entity, Layer, Mention, Name, Sentence, Token

_MARKED_NAME = re.compile(r"\[([POL])(\d?) ([^]]+)\]")
_TYPES = {"P": "person", "O": "organization", "L": "location"}


def mention_names(marked_text, **fields):
    """Read `el alcalde [P1 Luis Paz] y [P1 Paz]`: a letter is a type, and a digit joins the names of one entity."""
    text, tokens, names, groups = "", [], [], {}
    for match in re.finditer(rf"{_MARKED_NAME.pattern}|\w+|\S|\s+", marked_text):
        word, start = match[3] or match[0], len(text)
        text += word
        if word.strip():
            tokens.append(Token(word, start, len(text), word, "n", head=int(bool(tokens)), relation="sn"))
        if match[1]:
            names.append(Name(word, start, len(text), _TYPES[match[1]]))
            groups.setdefault(match[2] or word, []).append(names[-1])
    entities = tuple(
        Entity(number, group[0].text, group[0].type, tuple(Mention(name.start, name.end) for name in group))
        for number, group in enumerate(groups.values(), 1)
    )
    sentence = Sentence(text, 0, tuple(tokens), (), ~Layer.NONE, "es", names=tuple(names))
    return Document(text, (sentence,), model="by hand", entities=entities, **fields)


def make_act(who, verb="firmar", **fields):
    """Return a document in which the person `who` does one thing."""
    events = [make_event("actuó", verb, ("arg0-agt", who, 1), ("arg1-pat", "el contrato"))]
    return make_document({f"{who} actuó con el contrato.": events}, [make_person(who)], **fields)


def dump_store(store):
    """Return all the derived data that does not depend on row numbers."""
    queries = [
        "SELECT * FROM entities",
        "SELECT * FROM names",
        "SELECT * FROM short_forms",
        "SELECT * FROM lemmas",
        "SELECT key, name, date, model FROM documents",
        "SELECT event_id, rank, category, parties, who, whom, said_by, factuality, status FROM events",
        "SELECT event_id, name, part FROM participants LEFT JOIN events ON id = event",
        "SELECT row_id, kind, name FROM speakers LEFT JOIN statements ON id = statement",
        "SELECT quote_id, parties, status FROM quotes",
        "SELECT rowid, names FROM entities_fts",
        "SELECT text FROM sentences_fts('names: 1* OR names: 2* OR text: a*')",
    ]
    return [sorted(map(tuple, store.execute(sql)), key=repr) for sql in queries]
