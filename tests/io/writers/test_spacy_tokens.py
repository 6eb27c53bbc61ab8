import spacy
from msgspec.structs import replace
from spacy.matcher import DependencyMatcher
from ud_samples import TEXTS, build_sentence

import papeles
from papeles import Document
from papeles.io.writers.spacy_tokens import fill_tokens


def test_the_component_fills_a_blank_spacy_pipeline():
    pipeline = spacy.blank("es")
    pipeline.add_pipe("papeles")
    doc = pipeline("El juez firmó  la orden del día.\n\nAna quiso dársela.")
    assert [(t.text, t.pos_, t.dep_, t.head.text) for t in doc if t.dep_ in ("nsubj", "case", "xcomp")] == [
        ("juez", "NOUN", "nsubj", "firmó"), ("del", "ADP", "case", "día"), ("Ana", "PROPN", "nsubj", "quiso"),
        ("dársela", "VERB", "xcomp", "quiso"),
    ]  # fmt: skip
    assert [part.root.lemma_ for part in doc.sents] == ["firmar", "querer"] and "Tense=Past" in doc[2].morph
    assert "<svg" in spacy.displacy.render(doc)
    for other in pipeline.pipe([*TEXTS, "", " "]):
        assert "".join(part.text_with_ws for part in other.sents) == other.text

    matcher = DependencyMatcher(pipeline.vocab)
    matcher.add("top", [[{"RIGHT_ID": "top", "RIGHT_ATTRS": {"DEP": "ROOT", "POS": {"NOT_IN": ["DET"]}}}]])
    assert [len(matcher(other)) for other in pipeline.pipe(["Llueve", "  ", "Ana llegó. Llueve."])] == [1, 1, 2]

    catalan = spacy.blank("ca")
    catalan.add_pipe("papeles")
    doc = catalan("Ve del poble.")
    assert [(t.text, t.dep_, t.head.text) for t in doc[1:3]] == [("d", "case", "poble"), ("el", "det", "poble")]

    named = replace(build_sentence("Vino/vm/0/sentence Ana/np/1/suj"), names=(papeles.Name("Ana", 5, 8, "person"),))
    doc = pipeline.make_doc(named.text)
    doc[0].lemma_ = "theirs"
    fill_tokens(doc, Document(named.text, (named,)))
    assert [(name.text, name.label_) for name in doc.ents] == [("Ana", "PER")] and doc[0].lemma_ == "theirs"
