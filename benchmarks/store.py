"""How fast a large store answers, and what an update costs beside parsing.

    python benchmarks/store.py build PARSED.jsonl STORE.db [WORDS]
    python benchmarks/store.py query STORE.db
    python benchmarks/store.py update STORE.db TEXTS

`build` repeats the parsed documents, with other dates and mostly other names each time, up to 5,000,000 words unless
WORDS says otherwise. `update` parses TEXTS to JSON Lines and then into STORE, which it changes. Times are CPU time.
"""

import datetime
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from msgspec.structs import replace

import papeles
from papeles.store import documents, entities
from papeles.store.database import open_store
from papeles.store.questions import QUESTIONS, answer_question
from papeles.store.records import Query
from papeles.store.search import search_sentences
from papeles.store.updates import add_documents

SHARED_NAME_PERIOD = 5  # one name in so many is the same in every copy, as a president's would be


def make_copy(originals, copy_number):
    def rename(name):
        suffix = chr(ord("a") + copy_number % 26) * (1 + copy_number // 26)
        return name + suffix if name and copy_number and len(name) % SHARED_NAME_PERIOD != 2 else name

    for index, document in enumerate(originals):
        yield replace(
            document,
            id=f"{copy_number}-{document.id}",
            date=datetime.date(2012, 1, 1) + datetime.timedelta((copy_number * 389 + index * 7) % 5000),
            entities=tuple(replace(entity, name=rename(entity.name)) for entity in document.entities),
        )


def build(parsed_path, store_path, size="5000000"):
    originals = list(papeles.read_documents(parsed_path))
    word_count = sum(len(document.text.split()) for document in originals)
    with open_store(store_path, write=True, create=True) as store:
        for copy_number in range(-(-int(size) // word_count)):
            start = time.process_time()
            add_documents(store, make_copy(originals, copy_number))
            print(f"{(copy_number + 1) * word_count:,} words: {time.process_time() - start:.1f} s", flush=True)
    print(f"{Path(store_path).stat().st_size / 1e6:.0f} MB")


def list_queries(store):
    """Return each query by name, with the commonest person, place and words, which cost most."""
    person, place = (entities.list_entities(store, kind, limit=1).items[0] for kind in ("person", "location"))
    key = documents.list_documents(store, limit=1).items[0].key
    queries = {
        f"{name} {entity.name}": partial(answer_question, key=name, entity_id=entity.id)
        for name in QUESTIONS
        for entity in [place if name == "place" else person]
    }
    queries |= {name: partial(answer_question, key=name) for name, q in QUESTIONS.items() if not q.needs_entity}
    queries |= {f"statements {w}": partial(answer_question, key="statements", words=w) for w in ("vacunas", "de")}
    searches = [Query(words=words) for words in ("", "de", "es", "detuvo", person.name, "de la que el en")]
    searches += [Query(factuality=("asserted",)), Query(person=(place.id,), words="de"), Query(since="2013")]
    searches += [Query(words="de", factuality=("asserted",), since="2013"), Query(lemma=("detener",))]
    for query in searches:
        fields = {name: value for name in query.__struct_fields__ if (value := getattr(query, name))}
        queries[f"search {fields}"] = partial(search_sentences, query=query)
    return queries | {
        "entities": entities.list_entities,
        "find entities": partial(entities.find_entities, text="de"),
        "mentions by month": partial(entities.count_mentions_by_month, entity_id=place.id),
        "neighbours": partial(entities.list_neighbours, entity_id=person.id, part="who"),
        "totals": documents.get_totals,
        "documents": documents.list_documents,
        "one document": partial(documents.get_document, key=key),
    }


def time_queries(store_path):
    with open_store(store_path) as store:
        print(documents.get_totals(store))
        queries = list_queries(store)
    for name, run_query in queries.items():
        start = time.process_time()
        with open_store(store_path) as store:
            run_query(store)
        print(f"{name:<75} {time.process_time() - start:.3f} s", flush=True)


def time_parse(texts_path, output_path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "papeles", "parse", texts_path, "--jobs", "1", "-o", output_path], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_update(store_path, texts_path):
    with tempfile.TemporaryDirectory() as directory:
        parsing = min(time_parse(texts_path, Path(directory, "parsed.jsonl")) for _ in range(2))  # the first compiles
    update = time_parse(texts_path, store_path)
    print(f"parsing alone: {parsing:.1f} s; into the store: {update:.1f} s, {update / parsing:.2f} times as long")


if __name__ == "__main__":
    commands = {"build": build, "query": time_queries, "update": time_update}
    commands[sys.argv[1]](*sys.argv[2:]) if sys.argv[2:] and sys.argv[1] in commands else sys.exit(__doc__)
