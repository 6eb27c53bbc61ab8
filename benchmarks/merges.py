"""Print a random sample of the merges that entity resolution makes, for a reader to judge.

    python benchmarks/merges.py STORE [COUNT [SEED]]

A merge is a name that joined an entity whose usual name has another key. Each is printed with a passage from a
document whose fullest name for the entity it is. The most mentioned people follow, each with the other
entities that share a word of their surnames.
"""

import random
import sys

from papeles.events.resolution.lexicon import load_lexicon, make_key
from papeles.store.database import open_store
from papeles.store.entities import describe_entity, find_entities, list_entities

CONTEXT_CHARACTERS = 110
PEOPLE_COUNT = 20


def find_context(store, name_id, rng):
    sql = "SELECT document, spelling FROM appearances WHERE name = ?"
    document, spelling = rng.choice(store.execute(sql, [name_id]).fetchall())
    text = " ".join(row[0] for row in store.execute("SELECT text FROM sentences WHERE document = ?", [document]))
    offset = max(0, text.find(spelling))
    return spelling, " ".join(text[max(0, offset - CONTEXT_CHARACTERS) : offset + CONTEXT_CHARACTERS].split())


def main(path, count="100", seed="0"):
    rng = random.Random(int(seed))
    with open_store(path) as store:
        sql = """SELECT names.id, key, name, description FROM names JOIN entities ON entities.id = entity
            ORDER BY names.id"""
        merges = [row for row in store.execute(sql) if row["key"] != make_key(row["name"])]
        print(f"{len(merges)} merges")
        for number, merge in enumerate(rng.sample(merges, min(int(count), len(merges))), 1):
            spelling, context = find_context(store, merge["id"], rng)
            print(f"{number}. {spelling} → {merge['name']} ({merge['description'] or '-'}): {context}")
        for person in list_entities(store, "person", limit=PEOPLE_COUNT).items:
            surnames = set(make_key(person.name).split()[1:]) - load_lexicon().given_names - load_lexicon().particles
            others = {other for word in surnames for other in find_entities(store, word, 8)} - {person}
            print(f"{describe_entity(person)}: {', '.join(sorted(f'{o.name} {o.document_count}' for o in others))}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
