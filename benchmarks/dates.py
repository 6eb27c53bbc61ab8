"""How often explicit dates agree with AnCora's normalised lemmas, such as `[??:21/9/1999:??.??]`.

    python benchmarks/dates.py ancora-es/test [--show]

A date is explicit if its lemma has a year, or a month. It is read from its token and its article. It agrees if day,
month and year are the same, or are missing in both; a date that is left unread disagrees.
"""

import re
import sys
from collections import Counter
from itertools import pairwise

import papeles
from papeles.components.dates.phrases import parse_phrase

LEMMA = re.compile(r"\[[^:\]]*:([\d?]+)/([\d?]+)/([\d?]+)")


def main(path: str, show: bool) -> None:
    counts = Counter()
    for sentence in papeles.read(path):
        for before, token in pairwise([None, *sentence.tokens]):
            if not (match := LEMMA.match(token.lemma)):
                continue
            _, month, year = gold = tuple(int(part) if part.isdigit() else None for part in match.groups())
            if not (year or month):
                continue
            expression = parse_phrase(f"{before.text} {token.text}" if before and before.lemma == "el" else token.text)
            found = expression and (expression.first.day, expression.first.month, expression.first.year)
            outcome = "agree" if found == gold else "differ" if found else "unread"
            counts[outcome] += 1
            if show and outcome != "agree":
                print(outcome, token.text, token.lemma, found, sep="\t")
    total = counts.total()
    print(f"{counts['agree']} of {total} agree ({counts['agree'] / total:.1%}); ", end="")
    print(f"{counts['differ']} differ and {counts['unread']} are unread")


if __name__ == "__main__":
    main(sys.argv[1], "--show" in sys.argv) if len(sys.argv) > 1 else sys.exit(__doc__)
