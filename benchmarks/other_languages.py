"""Train on the dev file of English and of Finnish, and score on test: python benchmarks/other_languages.py DIR"""

import sys
import tempfile
from pathlib import Path

import papeles
from papeles.evaluation.dependencies import get_arguments
from papeles.evaluation.statistics import score_dependencies
from papeles.systems.memory import system as memory
from papeles.systems.neural.settings import Settings
from papeles.training import neural


def score_distant_roles(gold, predicted):
    """Return F1 on the roles whose word does not depend on its predicate in the gold tree."""
    correct = total = 0
    for expected, actual in zip(gold, predicted, strict=True):
        tokens = expected.tokens
        a, b = ({r for r in get_arguments(s) if tokens[r[1] - 1].head != r[0]} for s in (expected, actual))
        correct, total = correct + 2 * len(a & b), total + len(a) + len(b)
    return 100 * correct / total


def main(directory):
    for language, stem in (("English", "en_ewt-up"), ("Finnish", "fipb-ud")):
        train, test = (list(papeles.read(Path(directory, f"{stem}-{part}.conllu"))) for part in ("dev", "test"))
        with tempfile.TemporaryDirectory() as checkpoints:
            documents = neural.gather_documents([papeles.Document("", tuple(train))], Settings())
            for system in (memory.train(train), neural.train(documents, Path(checkpoints), Settings())):
                predicted = system.label(test)
                scores = score_dependencies(test, predicted).compute_scores()
                values = [
                    scores["las"],
                    scores["argument_f1"],
                    scores["semantic_f1"],
                    score_distant_roles(test, predicted),
                ]
                print(f"| {language} | `{system.name}` |", *(f"{value:.1f} |" for value in values), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
