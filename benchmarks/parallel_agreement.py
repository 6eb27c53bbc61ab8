"""Evaluate Catalan roles without gold data: a sentence and its translation should get the same ones.

    python benchmarks/parallel_agreement.py SPANISH.txt CATALAN.txt MODEL…

The files are parallel line by line. Agreement is F1 between each pair's bags of labels. Translators rephrase,
so it stays well under 100, and serves only to compare models that did not learn from these files.
"""

import sys
from collections import Counter
from pathlib import Path

import papeles

BAGS = {
    "roles": lambda document: Counter(argument.role for frame in document.frames for argument in frame.arguments),
    "senses": lambda document: Counter(frame.sense for frame in document.frames),
}


def main(spanish, catalan, *models):
    for model in models:
        sides = [
            list(papeles.load(model, language).pipe(Path(path).read_text("utf-8").splitlines()))
            for language, path in (("es", spanish), ("ca", catalan))
        ]
        for name, bag in BAGS.items():
            pairs = [(bag(one), bag(other)) for one, other in zip(*sides, strict=True)]
            shared, total = sum((a & b).total() for a, b in pairs), sum((a + b).total() for a, b in pairs)
            print(f"{model}: {name} {200 * shared / total:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
