"""Make the kinds of sentence that news lacks out of its clauses, with their roles: other persons and word orders."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from papeles.document import Frame, Layer, Name, Sentence, Token
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.syntax.tags import normalize_features
from papeles.syntax.trees import get_children
from papeles.text.paradigms import LANGUAGES, Form, conjugate
from papeles.text.spacing import detokenize

MAX_PHRASE_TOKENS = 6
MAX_USES_PER_VERB = 30
_CORE = ("suj", "cd", "ci", "creg", "atr", "cpred")
_IN_VERB_GROUP = ("v", "s", "c", "mod")
_SUBJECT_PRONOUNS = {
    "es": {"1s": "yo", "2s": "tú", "2s voseo": "vos", "3s": "usted",
        "1p": "nosotros nosotras", "2p": "vosotros vosotras"},
    "ca": {"1s": "jo", "2s": "tu", "3s": "vostè", "1p": "nosaltres", "2p": "vosaltres"},
}  # fmt: skip
_CLITICS = {
    "es": {"ms": "lo", "fs": "la", "mp": "los", "fp": "las", "s": "le", "p": "les"},
    "ca": {"ms": "el", "fs": "la", "mp": "els", "fp": "les", "s": "li", "p": "els"},
}
_TENSE_WEIGHTS = {"present": 8, None: 6, "past": 3}  # an imperative has none; other tenses weigh 1


class Part(NamedTuple):
    """A dependent of the verb. Within it, heads count its own tokens, and 0 is the verb."""

    tokens: tuple[Token, ...]
    name_types: tuple[str | None, ...] = (None,)
    role: str | None = None

    @property
    def top(self) -> Token:
        return next(token for token in self.tokens if not token.head)


class Clause(NamedTuple):
    frame: Frame
    language: str
    layers: Layer
    verb: Part
    group: list[Part]  # the auxiliaries and negation before the verb
    phrases: dict[str, Part]  # by function, in order
    subject_role: str


class Rewrite(NamedTuple):
    before: list[Part]
    verb: Part
    after: list[Part]
    dropped: str | None = None  # the role of a dropped subject


def _build_word(text: str, lemma: str, pos: str, relation: str, role: str | None = None, **feats: str | None) -> Part:
    features = normalize_features(pos, {name: value for name, value in feats.items() if value})
    return Part((Token(text, 0, 0, lemma, pos, features, 0, relation),), (None,), role)


def _extract_part(sentence: Sentence, children: list[list[int]], top: int, role: str | None) -> Part | None:
    """Take a phrase without its clauses and asides, if that leaves it short and whole."""
    tokens, kept = sentence.tokens, [top]
    for number in kept:
        for child in children[number]:
            if child > number and tokens[number - 1].pos != "s" and tokens[child - 1].relation in ("S", "f", "sn"):
                break
            kept += [child] * (tokens[child - 1].pos != "f")
    kept.sort()
    own = [tokens[number - 1] for number in kept]
    if len(own) > MAX_PHRASE_TOKENS or own[-1].pos in ("s", "c", "d") or kept[-1] - kept[0] >= len(kept):
        return None
    if any(t.pos == "v" or t.elliptic or t.feats.get("postype") in ("relative", "interrogative") for t in own):
        return None
    types = {name.start: name.type for name in sentence.names}
    numbers = {old: new for new, old in enumerate(kept, 1)}
    moved = tuple([replace(token, head=numbers.get(token.head or 0, 0)) for token in own])
    return Part(moved, tuple([types.get(token.start) for token in own]), role)


def _extract_clause(sentence: Sentence, children: list[list[int]], frame: Frame) -> Clause | None:
    tokens, roles = sentence.tokens, {a.head: a.role for a in frame.arguments}
    verb, group, phrases = tokens[frame.token - 1], [], dict[str, Part]()
    subject_role = roles.get(None)
    for child in children[frame.token]:
        token = tokens[child - 1]
        relation = token.relation or ""
        if relation in ("pass", "impers", "morfema.pronominal") or (token.pos == "p" and relation in _CORE[1:]):
            return None
        if relation == "suj":
            subject_role = roles.get(child)
        if relation in _IN_VERB_GROUP and child < frame.token and not children[child]:
            group.append(Part((replace(token, head=0),)))
        elif (
            relation in (*_CORE, "cc")
            and child in roles
            and (part := _extract_part(sentence, children, child, roles[child]))
        ):
            phrases.setdefault(relation, part)
        elif relation in _CORE[1:]:
            return None
    is_finite = any("person" in t.feats for t in [verb, *(part.top for part in group)])
    if verb.pos != "v" or "_" in verb.form or not is_finite or not subject_role or not phrases.keys() - {"suj"}:
        return None
    if subject_role.startswith("arg2") or (subject_role == "arg1-pat" and "cd" not in phrases and not group):
        return None
    layers = sentence.layers & (Layer.PREDICATES | Layer.ROLES | Layer.NAMES)
    return Clause(frame, sentence.language or "", layers, Part((replace(verb, head=0),)), group, phrases, subject_role)


def _list_complements(clause: Clause, *left_out: str) -> list[Part]:
    """Adjuncts go last."""
    functions = sorted(clause.phrases, key=lambda function: function == "cc")
    return [clause.phrases[function] for function in functions if function not in ("suj", *left_out)]


def _get_form_weight(form: Form) -> float:
    return _TENSE_WEIGHTS.get(form.tense, 1) * (0.2 if form.mood == "subjunctive" or form.variety == "balearic" else 1)


def change_person(clause: Clause, rng: random.Random) -> Rewrite | None:
    """`Firmé el contrato`, `Vos firmás el contrato`, `Firme usted el contrato`."""
    verb, subject = clause.verb.top, clause.phrases.get("suj")
    is_someone = not subject or subject.name_types[-1] == "person" or clause.subject_role == "arg0-agt"
    if any(part.top.lemma == "ser" for part in clause.group) or not is_someone:
        return None
    number = verb.feats.get("num") if clause.phrases.keys() & {"atr", "cpred"} else None  # which they agree in
    forms = [form for form in conjugate(verb.lemma, clause.language) if form.person and number in (None, form.num)]
    forms = [form for form in forms if form.mood != "subjunctive" or form.tense == "imperfect"]  # or it is an order
    if clause.subject_role != "arg0-agt":
        forms = [form for form in forms if form.mood != "imperative"]
    if not forms:
        return None
    [form] = rng.choices(forms, [*map(_get_form_weight, forms)])
    agreement = {"person": form.person, "num": form.num}
    kind = verb.feats.get("postype")
    new = _build_word(
        form.text, verb.lemma, "v", "sentence", postype=kind, mood=form.mood, tense=form.tense, **agreement
    )
    pronouns, person = _SUBJECT_PRONOUNS[clause.language], f"{form.person}{form.num}"
    spellings = pronouns.get(f"{person} {form.variety}", pronouns.get(person, "")).split()
    if not spellings or rng.random() < (0.5 if form.variety == "voseo" else 0.75):
        return Rewrite([], new, _list_complements(clause), clause.subject_role)
    lemma, person = (pronouns["1s"], "1") if form.person == "1" else (pronouns["2s"], "2")
    feats = {"postype": "personal", "person": person, "num": form.num, "polite": "yes" if form.person == "3" else None}
    pronoun = _build_word(rng.choice(spellings), lemma, "p", "suj", clause.subject_role, **feats)
    if form.mood == "imperative":
        return Rewrite([], new, [pronoun, *_list_complements(clause)])
    return Rewrite([pronoun], new, _list_complements(clause))


def _build_clitic(clause: Clause, function: str) -> Part | None:
    """Give the pronoun that stands for a definite object."""
    phrase = clause.phrases[function]
    noun = next((token for token in phrase.tokens if token.pos == "n"), None)
    marks = [t.feats for t in phrase.tokens[:2] if t.pos == "d" or t.feats.get("contracted")]
    if not noun or not marks or marks[0].get("postype") in ("indefinite", "numeral"):
        return None
    gender, number = ("" if function == "ci" else marks[0].get("gen", "")), marks[0].get("num", "")
    if not (text := _CLITICS[clause.language].get(gender + number)):
        return None
    following = next(part.top for part in [*clause.group, clause.verb] if part.top.pos == "v")
    if clause.language == "ca" and text in ("el", "la") and following.text[0].lower() in "aeiouhàèéíòóú":
        text, gender = "l'", ""
    feats = {"gen": gender, "num": number, "case": "dative" if function == "ci" else "accusative", "person": "3"}
    lemma = "él" if clause.language == "es" else "ell"
    return _build_word(text, lemma, "p", function, phrase.role, postype="personal", **feats)


def replace_with_clitic(clause: Clause, rng: random.Random) -> Rewrite | None:
    """`El contrato lo firmó la alcaldesa`, `Lo firmó en Girona`."""
    function = "ci" if "ci" in clause.phrases else "cd"
    if function not in clause.phrases or not (clitic := _build_clitic(clause, function)):
        return None
    negation = [part for part in clause.group if part.top.relation == "mod"]
    group = [*negation, clitic, *(part for part in clause.group if part not in negation)]
    rest, subject = _list_complements(clause, function), clause.phrases.get("suj")
    if subject:
        return Rewrite([clause.phrases[function], *group], clause.verb, [subject, *rest])
    return Rewrite(group, clause.verb, rest, clause.subject_role)


def postpose_subject(clause: Clause, rng: random.Random) -> Rewrite | None:
    """`Ayer firmó la alcaldesa el contrato`."""
    if "suj" not in clause.phrases or "atr" in clause.phrases:
        return None
    opening = [clause.phrases["cc"]] if "cc" in clause.phrases else []
    return Rewrite([*opening, *clause.group], clause.verb, [clause.phrases["suj"], *_list_complements(clause, "cc")])


def isolate_clause(clause: Clause, rng: random.Random) -> Rewrite | None:
    if "suj" not in clause.phrases:
        return Rewrite(clause.group, clause.verb, _list_complements(clause), clause.subject_role)
    return Rewrite([clause.phrases["suj"], *clause.group], clause.verb, _list_complements(clause))


_KINDS = {change_person: 10, replace_with_clitic: 9, postpose_subject: 2, isolate_clause: 2}


def _build_sentence(clause: Clause, rewrite: Rewrite) -> Sentence:
    stop = _build_word(".", ".", "f", "f", punct="period")
    verb = 1 + sum(len(part.tokens) for part in rewrite.before)
    tokens: list[Token] = []
    types: list[str | None] = []
    roles = [Role(rewrite.dropped, None)] if rewrite.dropped else []
    for part in [*rewrite.before, rewrite.verb, *rewrite.after, stop]:
        offset = len(tokens)
        for token in part.tokens:
            is_name = token.feats.get("postype") == "proper" or token.pos == "w"
            text = token.text if is_name else token.text.lower()
            tokens.append(replace(token, text=text, head=offset + token.head if token.head else verb))
            roles += [Role(part.role, len(tokens))] if part.role and not token.head else []
        types += part.name_types
    tokens[verb - 1] = replace(tokens[verb - 1], head=0, relation="sentence")
    tokens[0] = replace(tokens[0], text=tokens[0].text[0].upper() + tokens[0].text[1:])
    text, spans = detokenize([token.text for token in tokens], 0)
    tokens = [replace(token, start=start, end=end) for token, (start, end) in zip(tokens, spans, strict=True)]
    names = tuple([Name(t.text, t.start, t.end, kind) for t, kind in zip(tokens, types, strict=True) if kind])
    sentence = Sentence(text, 0, tuple(tokens), (), clause.layers, clause.language, names=names)
    return replace_frames(sentence, [Predicate(verb, clause.frame.lemma, clause.frame.sense, roles)])


def _iter_clauses(sentences: Iterable[Sentence]) -> Iterator[Clause]:
    for sentence in sentences:
        if sentence.language in LANGUAGES and Layer.ROLES in sentence.layers:
            children = get_children(sentence.tokens)
            yield from filter(None, (_extract_clause(sentence, children, f) for f in sentence.frames if not f.nominal))


def rewrite_clauses(sentences: Sequence[Sentence], words: int, seed: int) -> list[Sentence]:
    """Make about so many words, or as many as the corpus allows. Only AnCora's scheme yields any."""
    rng, rewrites = random.Random(seed), list[Sentence]()
    clauses, uses = list(_iter_clauses(sentences)) if words else [], Counter[tuple[str, object]]()
    for clause in rng.sample(clauses * 4, 4 * len(clauses)):
        [kind] = rng.choices(list(_KINDS), list(_KINDS.values()))
        if words > 0 and uses[clause.frame.lemma, kind] < MAX_USES_PER_VERB and (rewrite := kind(clause, rng)):
            uses[clause.frame.lemma, kind] += 1
            rewrites.append(_build_sentence(clause, rewrite))
            words -= len(rewrites[-1].tokens)
    return rewrites
