"""Build documents from a compact tree notation, as a system would output them."""

from msgspec.structs import replace

from papeles import Document, Layer, Name, Sentence, Token
from papeles.components.sentence_stages import run_sentence_stages
from papeles.events.participants import entities_by_id, participants
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.syntax.tags import read_eagles
from papeles.syntax.trees import get_agreement, get_children
from papeles.text.spacing import detokenize

TAGS = {
    "PER": "np00000", "ORG": "np00000", "LOC": "np00000", "NP": "np00000", "N": "ncms000", "NS": "ncmp000",
    "D": "da0ms0", "S": "sps00", "C": "cc", "F": "fc", "V": "vmis3s0", "VS": "vmis3p0", "V1": "vmis1s0",
    "INF": "vmn0000", "PART": "aq0msp", "REL": "pr0cn000", "NO": "rn",
}  # fmt: skip
LAYERS = Layer.PREDICATES | Layer.ROLES | Layer.NAMES
TYPES = {"PER": "person", "ORG": "organization", "LOC": "location"}
ROLES = {
    "suj": "arg0-agt",
    "cd": "arg1-pat",
    "ci": "arg2-ben",
    "cag": "arg0-agt",
    "creg": "arg2-tem",
    "atr": "arg2-atr",
}


def build_sentence(tree, start):
    """A word is `form/tag/head/relation`, with `form=lemma` and `relation=role` to override the defaults."""
    words = [word.split("/") for word in tree.split()]
    text, spans = detokenize([word[0].partition("=")[0].replace("_", " ") for word in words], start)
    tokens, names, roles = [], [], {}
    for number, ((form, tag, head, link), span) in enumerate(zip(words, spans, strict=True), 1):
        (form, _, lemma), (relation, _, role) = form.partition("="), link.partition("=")
        token = Token(form.replace("_", " "), *span, lemma or form.lower(), *read_eagles(TAGS.get(tag, tag)))
        tokens.append(replace(token, head=int(head), relation=relation))
        names += [Name(token.text, *span, TYPES[tag])] if tag in TYPES else []
        if role := role or ROLES.get(relation):
            roles.setdefault(int(head), []).append(Role(role, number, 0.9))
    children, predicates = get_children(tokens), []
    for number, token in enumerate(tokens, 1):
        if (token.pos == "v" and token.relation != "v") or "posfunction" in token.feats:
            frame_roles = roles.get(number, [])
            has_subject = any(tokens[n - 1].relation in ("suj", "impers") for n in children[number])
            if not has_subject and get_agreement(tokens, children, number):
                frame_roles = [Role("arg0-agt", None, 0.9), *frame_roles]
            predicates.append(Predicate(number, token.lemma, "a2", frame_roles))
    return replace_frames(Sentence(text, start, tuple(tokens), names=tuple(names)), predicates, LAYERS)


def build_document(*trees, separator=" "):
    sentences = []
    for tree in trees:
        sentences.append(build_sentence(tree, sentences[-1].end + len(separator) if sentences else 0))
    return run_sentence_stages(Document(separator.join(sentence.text for sentence in sentences), tuple(sentences)))


def get_participants(analysed, lemma):
    entities = entities_by_id(analysed)
    [result] = [participants(f, s, entities) for s in analysed.sentences for f in s.frames if f.lemma == lemma]
    return result
