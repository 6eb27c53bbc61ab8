"""The kinds of name that news lacks, made from a treebank's own words: particles, nicknames, and names in forms."""

import random
from collections import Counter
from collections.abc import Sequence

from papeles.document import Layer, Name, Sentence, Token, parse_features
from papeles.text.spacing import detokenize
from papeles.text.words import split_token

_PARTICLES = (
    *["de ", "de la ", "del ", "de los ", "de las "] * 3, "De La ", "De Los ", "Del ", "van ", "van der ", "van den ",
    "von ", "da ", "dos ", "do ", "di ", "d'", "d'", "de l'", "al-", "ben ", "O'", "Mc",
)  # fmt: skip
_ABBREVIATIONS = ("M.ª", "Mª", "J.", "M.", "J. M.", "Fco.", "A.")
_NICKNAME_MARKS = (("'", "'"), ('"', '"'), ("«", "»"), ("“", "”"), ("‘", "’"))
_PROPER, _COMMON = parse_features("postype=proper|gen=c|num=c"), parse_features("postype=common|gen=m|num=s")


class NameGenerator:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = [s for s in sentences if s.names and s.tokens[0].pos.islower()]  # in AnCora's scheme
        people = [
            name.text.replace("_", " ").split() for s in self.sentences for name in s.names if name.type == "person"
        ]
        people = [words for words in people if len(words) > 1 and all(map(str.istitle, words))]
        self.given_names, self.surnames = ([words[index] for words in people] for index in (0, -1))
        tokens = [token for sentence in self.sentences for token in sentence.tokens if token.text.isalpha()]
        self.nouns = sorted(
            {t.text for t in tokens if t.feats.get("postype") == "common" and t.feats.get("num") == "s"}
        )
        verbs = Counter(t.text for t in tokens if t.feats.get("tense") == "present" and t.feats.get("num") == "s")
        self.verbs = [verb for verb in verbs if 4 <= len(verb) <= 7]

    def __bool__(self) -> bool:
        return bool(self.surnames and self.nouns and self.verbs)

    def vary_name(self, words: Sequence[str], seed: float) -> tuple[str, ...]:
        """Change a person's surname, in the same way for the same `seed`. The given name stays, as it shows gender."""
        rng, is_short = random.Random(f"{seed} {words[-1]}"), len(words) == 1
        surname, prefix, draw = words[-1], list(words[:-1]), rng.random()
        if not surname.istitle() or any(word.islower() for word in words):
            return tuple(words)
        if draw < 0.3:
            particle = rng.choice(_PARTICLES)
            surname = (particle[0].upper() + particle[1:] if is_short else particle) + surname
        elif draw < 0.5 and not is_short:
            surname = rng.choice(self.verbs).title()
        elif draw < 0.58 and not is_short:
            opening, closing = rng.choice(_NICKNAME_MARKS)
            article = rng.choice(("el ", "El ", "la ", "La ", ""))
            prefix.append(f"{opening}{article}{rng.choice(self.nouns).title()}{closing}")
        elif draw < 0.64 and not is_short:
            prefix.insert(0, rng.choice(_ABBREVIATIONS))
        elif draw < 0.8 and not is_short:
            surname += rng.choice((" ", " ", " ", " i ", "-")) + rng.choice(self.surnames)
        return split_token(" ".join([*prefix, surname]))

    def generate_form_lines(self, count: int, rng: random.Random) -> list[Sentence]:
        """Make lines such as `Solicitante: Ana Gil Lara` and `Cargo: GIL LARA ANA.`, of one to three fields."""
        return [self._generate_form_line(rng) for _ in range(count if self else 0)]

    def _generate_form_line(self, rng: random.Random) -> Sentence:
        fields: list[tuple[str, str, str | None]] = []
        for _ in range(rng.choice((1, 1, 2, 3))):
            label = rng.choice(self.nouns).title()
            label = label[:3].upper() if rng.random() < 0.2 else label
            given, surnames = (
                rng.choice(self.given_names),
                " ".join(rng.choices(self.surnames, k=rng.choice((1, 2, 2)))),
            )
            full_name, reversed_name = f"{given} {surnames}", f"{surnames} {given}".upper()
            name = rng.choice(rng.choice(self.sentences).names)
            values = [(full_name, "person"), (full_name.upper(), "person"), (reversed_name, "person")]
            value, name_type = rng.choice([*values, values[0], *[(name.text.replace("_", " "), name.type)] * 2])
            fields.append((label, value, name_type))
        forms = [form for label, value, _ in fields for form in (label, ":", value)] + ["."] * rng.randrange(2)
        text, spans = detokenize(forms, 0)
        tokens, names = [], []
        for index, (form, (start, end)) in enumerate(zip(forms, spans, strict=True)):
            if form in (":", "."):
                feats = parse_features("punct=colon" if form == ":" else "punct=period")
                tokens.append(Token(form, start, end, form, "f", feats, index + 2 if form == ":" else 1, "f"))
            elif index % 3:
                tokens.append(Token(form, start, end, form, "n", _PROPER, index - 1, "sn"))
                names.append(Name(form, start, end, fields[index // 3][2] or "other"))
            else:
                tokens.append(
                    Token(form, start, end, form.lower(), "n", _COMMON, min(index, 1), "sn" if index else "sentence")
                )
        return Sentence(text, 0, tuple(tokens), layers=Layer.PREDICATES | Layer.ROLES | Layer.NAMES, names=tuple(names))
