"""A small analysed archive, built directly so that tests of the outputs do not depend on a model."""

import datetime
import re

from papeles import Argument, Document, Entity, Frame, Layer, Mention, Name, Quote, Sentence, Token
from papeles.io import jsonl
from papeles.io.common import WriterOptions


def make_event(word, lemma, *roles, factuality="asserted", event_type="action", **fields):
    """Each role is a label, a phrase (None if dropped), and optionally an entity's id and that link's score."""
    return word, roles, {"lemma": lemma, "verb": lemma, "factuality": factuality, "event_type": event_type} | fields


def _build_sentence(text, start, events, entities):
    def find_span(phrase):
        first = start + text.index(phrase)
        return first, first + len(phrase)

    words = [(match[0], start + match.start(), start + match.end()) for match in re.finditer(r"\w+|\S", text)]
    numbers = {end: number for number, (_, _, end) in enumerate(words, 1)}
    tokens = tuple(Token(*word, word[0], "n", head=int(n > 0), relation="sn") for n, word in enumerate(words))

    def build_argument(role, phrase, entity=None, entity_score=None):
        link = {"score": 0.9, "entity": entity, "entity_score": entity_score}
        if phrase is None:
            return Argument(role, person="3", number="sg", **link)
        return Argument(role, phrase, *find_span(phrase), numbers[find_span(phrase)[1]], **link)

    frames = tuple(
        Frame(
            word,
            *find_span(word),
            numbers[find_span(word)[1]],
            arguments=tuple(build_argument(*r) for r in roles),
            **fields,
        )
        for word, roles, fields in events
    )
    names = tuple(Name(e.name, *find_span(e.name), e.type) for e in entities if e.name and e.name in text)
    return Sentence(text, start, tokens, frames, ~Layer.NONE, "es", names=names)


def make_document(sentences, entities=(), quotes=(), **fields):
    text = " ".join(sentences)
    built_entities = tuple(
        Entity(
            number,
            mentions=tuple(Mention(*match.span()) for match in re.finditer(re.escape(entity.get("name", "\0")), text)),
            **entity,
        )
        for number, entity in enumerate(entities, 1)
    )
    return Document(
        text,
        tuple(
            _build_sentence(sentence_text, text.index(sentence_text), events, built_entities)
            for sentence_text, events in sentences.items()
        ),
        model="by hand",
        entities=built_entities,
        quotes=tuple(
            Quote(quote_text, text.index(quote_text), text.index(quote_text) + len(quote_text), speaker_id)
            for quote_text, speaker_id in quotes
        ),
        **fields,
    )


def make_person(name):
    return {"name": name, "type": "person"}


def save_jsonl(documents, path):
    path.write_bytes(b"".join(jsonl.Writer(WriterOptions()).render_file(documents)))
    return path


ARCHIVE = [
    make_document(
        {
            "Elena Soto acusó ayer a Luis Ferrer en Girona.": [
                make_event(
                    "acusó",
                    "acusar",
                    ("arg0-agt", "Elena Soto", 1),
                    ("argM-tmp", "ayer"),
                    ("arg1-pat", "a Luis Ferrer", 2),
                    ("argM-loc", "en Girona"),
                    event_type="speech",
                    when="2024-03-06",
                )
            ],
            "Hacía sol.": [],
            "Negó haber cobrado comisiones.": [
                make_event("Negó", "negar", ("arg0-agt", None, 2, 0.5), event_type="speech"),
                make_event(
                    "cobrado",
                    "cobrar",
                    ("arg0-agt", None, 2, 0.5),
                    ("arg1-pat", "comisiones"),
                    factuality="denied",
                    said_by=2,
                    when="2019/2021",
                ),
            ],
            "«Todo es falso».": [make_event("es", "ser", ("arg1-tem", "Todo"), event_type="state", said_by=2)],
        },
        [make_person("Elena Soto"), make_person("Luis Ferrer"), {"name": "Girona", "type": "location"}],
        [("Todo es falso", 2)],
        id="a1",
        date=datetime.date(2024, 3, 7),
        meta={"Título": "Soto acusa a Ferrer", "url": "https://example.org/a1", "medio": "El Norte"},
    ),
    make_document(
        {
            "ELENA SOTO y Óscar Núñez acusaron a Luis Ferrer.": [
                make_event(
                    "acusaron", "acusar", ("arg0-agt", "ELENA SOTO y Óscar Núñez", 4), ("arg1-pat", "Luis Ferrer", 3)
                )
            ],
            "El abogado de Luis Ferrer demandará a Núñez.": [
                make_event(
                    "demandará",
                    "demandar",
                    ("arg0-agt", "El abogado de Luis Ferrer", 5),
                    ("arg1-pat", "a Núñez", 2),
                    factuality="planned",
                    said_by=3,
                )
            ],
            "«Ganaremos».": [],
            "«Tengo pruebas».": [],
        },
        [
            make_person("ELENA SOTO"),
            make_person("Óscar Núñez"),
            make_person("Luis Ferrer"),
            {"members": (1, 2)},
            {"description": "El abogado de Luis Ferrer"},
        ],
        [("Ganaremos", 3), ("Tengo pruebas", 1)],
        id="a2",
        date=datetime.date(2024, 4, 2),
        meta={"medio": "El Sur"},
    ),
    make_document(
        {
            "Informe.": [],
            "Se investiga el soborno de Luis Ferrer a Oscar Nunez.": [
                make_event(
                    "soborno",
                    "soborno",
                    ("arg0-agt", "de Luis Ferrer", 1),
                    ("arg1-pat", "a Oscar Nunez", 2),
                    verb="sobornar",
                    nominal=True,
                    factuality="alleged",
                )
            ],
        },
        [make_person("Luis Ferrer"), make_person("Oscar Nunez")],
        id="informe.pdf",
        pages=(0, 9),
    ),
]
