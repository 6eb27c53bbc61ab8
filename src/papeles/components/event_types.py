"""Give each frame its tense, and tell actions from speech and from states."""

from functools import cache

from msgspec.structs import replace

from papeles.components.sides import get_agent_and_patient
from papeles.components.stage import Stage, each_sentence
from papeles.components.word_classes import is_speech, strip_pronoun
from papeles.components.words import get_words
from papeles.document import Frame, Layer, Sentence
from papeles.syntax.clauses import get_auxiliaries, is_passive_participle
from papeles.syntax.node import Node, Pos, Relation, get_content_head
from papeles.syntax.ud.as_ancora import in_ancora_terms
from papeles.syntax.verb_groups import get_group_tense, get_verb_group, is_perfective

ACTION, SPEECH, STATE = "action", "speech", "state"
_OBJECTS = (Relation.DIRECT_OBJECT, Relation.PREPOSITIONAL_OBJECT)
_COMPLEMENTS = (*_OBJECTS, Relation.SUBJECT, Relation.ATTRIBUTE, Relation.PREDICATIVE)
_CONTRACTIONS = {"del": "de", "dels": "de", "d'": "de", "d’": "de", "al": "a", "als": "a", "pel": "per", "pels": "per"}


def _complete_frames(sentence: Sentence) -> tuple[Frame, ...]:
    """The link model has already given the type `state` to the words that name no event."""
    frames = []
    for frame in sentence.frames:
        relabelled, context = in_ancora_terms(frame, sentence)
        node = Node(context.tokens, relabelled.token)
        tense = get_group_tense(get_verb_group(node.tokens, node.number)) if node.pos == Pos.VERB else None
        event_type = frame.event_type or _get_event_type(relabelled, node, context)
        frames.append(replace(frame, tense=tense, event_type=event_type))
    return tuple(frames)


def _get_event_type(frame: Frame, node: Node, sentence: Sentence) -> str:
    verb = strip_pronoun(frame.verb or frame.lemma)
    if verb in get_words("states"):
        return STATE
    if frame.nominal:
        is_spoken = is_speech(frame.lemma, "n") or (is_speech(verb) and verb not in get_words("also_actions"))
        return SPEECH if is_spoken else ACTION
    if (
        _is_adjectival(frame, node)
        or (verb in _get_verbs_with_patterns() and _matches_state_pattern(verb, node))
        or (verb in get_words("light") and _is_light_verb(frame, node, sentence))
        or (verb in get_words("happening") and _is_empty_happening(frame, node, sentence))
        or (verb in get_words("remarking") and _is_formula(node))
    ):
        return STATE
    if is_speech(verb):
        complement = node.find_child(Relation.PREPOSITIONAL_OBJECT)
        if is_speech(verb, "v", _expand_contraction(complement) if complement else ""):
            return SPEECH if verb not in get_words("also_actions") or _reports_clause(node) else ACTION
    return ACTION


def _expand_contraction(node: Node) -> str:
    return _CONTRACTIONS.get(word := node.text.lower(), word)


@cache
def _get_verbs_with_patterns() -> frozenset[str]:
    return frozenset(entry.partition("+")[0] for entry in get_words("states") if "+" in entry)


def _matches_state_pattern(verb: str, node: Node) -> bool:
    """Match `contar+con`, `encontrar+se`, `tratar+de+se` and `seguir+ADJECTIVE`."""
    particles = [child for child in node.children if child.pos in (Pos.PREPOSITION, Pos.ADVERB)]
    patterns = [verb, *(f"{verb}+{_expand_contraction(child)}" for child in particles)]
    if node.find_child(Relation.PREDICATIVE, Relation.ATTRIBUTE):
        patterns.append(f"{verb}+ADJECTIVE")
    is_reflexive = node.find_child(Relation.PRONOMINAL_MARKER, Relation.IMPERSONAL_MARKER)
    is_done = is_perfective(get_verb_group(node.tokens, node.number))  # `se halló` is an action
    if is_reflexive or (node.find_child(Relation.PASSIVE_MARKER) and not is_done):
        patterns += [f"{pattern}+se" for pattern in patterns]
    return not get_words("states").isdisjoint(patterns)


def _is_adjectival(frame: Frame, node: Node) -> bool:
    """A participle describes, as in `países desarrollados`, unless it has an agent, a time, a place or the like."""
    if not is_passive_participle(node):
        return False
    if auxiliaries := get_auxiliaries(node):
        return auxiliaries[-1].lemma == "estar"
    if not (head := node.head):
        return False  # a headline: `Detenido un hombre`
    if frame.lemma in get_words("describing") and not node.find_child(Relation.AGENT):
        return True
    if node.relation in (Relation.SUBJECT, Relation.DIRECT_OBJECT, Relation.NOUN_PHRASE):
        return True  # it stands for a noun: `los más afectados`
    if node.relation == Relation.ATTRIBUTE and head.lemma not in ("ser", "ésser"):
        return True
    phrases = (Pos.PREPOSITION, Pos.DATE, Pos.VERB, Pos.NOUN)
    return not any(child.pos in phrases or child.relation == Relation.ADJUNCT for child in node.children)


def _is_light_verb(frame: Frame, node: Node, sentence: Sentence) -> bool:
    """Match `hace dos años`, `empezó a llover` and `se produjo una explosión`, where the event is elsewhere."""
    following = node.tokens[node.number : node.number + 5]
    counts_time = node.text.lower() in ("hace", "hacía", "fa", "feia") or frame.lemma in ("llevar", "portar")
    if counts_time and any(token.lemma in get_words("spans_of_time") for token in following):
        return True
    predicates = {other.token for other in sentence.frames}
    for child in node.children:
        if child.relation == Relation.ATTRIBUTE:  # `sigue abierta`
            return True
        if child.relation in _COMPLEMENTS and get_content_head(child).number in predicates:
            return child.relation != Relation.SUBJECT or not any(a.role.startswith("arg0") for a in frame.arguments)
    return False


def _is_empty_happening(frame: Frame, node: Node, sentence: Sentence) -> bool:
    """Tell `eso pasó` and `lo que pasa` from `pasó un tren` and `pasó la frontera`."""
    if node.find_child(*_OBJECTS, Relation.PREDICATIVE):
        return False
    agent = get_agent_and_patient(frame, sentence).agent
    if agent is None or agent.referent:
        return agent is None
    return Node(node.tokens, agent.head).pos == Pos.PRONOUN if agent.head else not frame.lemma.startswith("pas")


def _is_formula(node: Node) -> bool:
    """In `cabe señalar que` and `hay que decirlo`, nobody speaks but the writer."""
    preceding = node.tokens[max(node.number - 4, 0) : node.number - 1]
    return node.feats.get("mood") == "infinitive" and any(t.text.lower() in get_words("fitting") for t in preceding)


def _reports_clause(node: Node) -> bool:
    """Return whether a verb has a clause, or stands beside one: `apuntó que…`, `según apuntó`, `"…", apuntó`."""
    if node.relation == "inc" or any(c.lemma in ("según", "segons", "como", "com") for c in node.left_children):
        return True
    return any(child.relation in _OBJECTS and get_content_head(child).pos == Pos.VERB for child in node.children)


EVENT_TYPES = Stage(needs=Layer.FACTUALITY, gives=Layer.FACTUALITY, run=each_sentence(_complete_frames))
