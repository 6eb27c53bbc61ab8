"""From a prediction to a document's entities, arguments, sources, factuality and scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from links import get_entity_label, get_frame, link_document, list_implicit_subjects
from msgspec.structs import replace
from trees import build_document, get_participants

import papeles
from papeles import Layer, Mention
from papeles.components.clitics import CLITICS
from papeles.components.linking.candidates import CandidateFinder
from papeles.components.linking.features import PairFeatures, compute_token_features
from papeles.components.linking.graph import Kind, LinkGraph
from papeles.components.linking.resolution import LinkPrediction
from papeles.components.linking.stage import apply_links
from papeles.components.linking.tokens import TokenTable
from papeles.events.rows import events_of, iter_quotations
from papeles.pipeline import DOCUMENT_STAGES

SAW = "Gil/PER/2/suj vio=ver/V/0/sentence a/S/2/cd Paz/PER/3/sn"
FLED = "Huyó=huir/V/0/sentence"
JUDGE = "El/D/2/spec juez/N/3/suj habló=hablar/V/0/sentence"


def test_a_dropped_subject_takes_a_name_and_is_an_empty_mention():
    document = link_document(build_document(SAW, FLED), {"who:huir": {"Gil": 0.9, "Paz": 0.1}})
    frame, gil = get_frame(document, "huir"), document.entities[0]
    [subject] = frame.arguments
    assert (frame.who, subject.entity, subject.entity_score, subject.referent) == (gil.id, gil.id, 0.9, None)
    assert gil.mentions == (Mention(0, 3), Mention(frame.start, frame.start))
    assert all(Layer.ENTITIES | Layer.ATTRIBUTION | Layer.FACTUALITY in s.layers for s in document.sentences)


def test_a_doubtful_name_is_left_out():
    document = link_document(build_document(SAW, FLED), {"who:huir": {"Gil": 0.55, "Paz": 0.4}})
    row = get_participants(document, "huir")
    assert (row.who, row.who_type, row.score) == ("[3 sg]", None, 0.05)


def test_a_doubtful_name_is_not_shown_through_a_description():
    edges = {"juez": {"Gil": 0.55}, "who:huir": "juez"}
    assert get_participants(link_document(build_document(SAW, JUDGE, FLED), edges), "huir").who == "[3 sg]"


def test_a_doubtful_name_is_not_shown_through_the_written_subject():
    document = link_document(build_document(SAW, JUDGE), {"juez": {"Gil": 0.55}})
    assert get_participants(document, "hablar").who == "El juez"


def test_two_weak_paths_to_a_name_add_up():
    edges = {"juez": {"Gil": 0.8}, "who:huir": {"Gil": 0.4, "juez": 0.5}}
    row = get_participants(link_document(build_document(SAW, JUDGE, FLED), edges), "huir")
    assert (row.who, row.score) == ("Gil", 0.8)


def test_the_score_is_the_product_of_four_probabilities():
    edges = {"who:ver": {"Gil": 0.9}, "whom:ver": {"Paz": 0.8}, "source:ver": {"writer": 0.7}}
    [frame] = link_document(build_document(SAW), edges, {"ver": {"asserted": 0.6, "denied": 0.4}}).frames
    assert frame.score == pytest.approx(0.9 * 0.8 * 0.7 * 0.6, abs=0.001)


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [
        ({"alleged": 0.5, "uncertain": 0.3, "asserted": 0.2}, ("alleged", None, 0.8)),
        ({"asserted": 0.3, "planned": 0.1, "no event": 0.6}, ("asserted", "state", 0.75)),
    ],
)
def test_factuality_is_the_likeliest_value(probabilities, expected):
    [frame] = link_document(build_document(SAW), factuality={"ver": probabilities}).frames
    assert (frame.factuality, frame.event_type, frame.score) == expected


def test_a_source_is_the_writer_a_name_or_one_unknown_entity():
    edges = {"source:hablar": "Paz", "source:huir": {}, "source:caer": {}}
    document = link_document(build_document(SAW, JUDGE, FLED, "Cayó=caer/V/0/sentence"), edges)
    sources = [frame.said_by for frame in document.frames]
    assert [get_entity_label(document, source) for source in sources] == [None, "Paz", "[unknown]", "[unknown]"]
    assert sources[2] == sources[3]


def test_an_infinitive_gets_a_subject_only_if_it_is_linked():
    document = build_document("Gil/PER/2/suj decidió/V/0/sentence robar/INF/2/cd")
    assert get_frame(link_document(document), "robar").arguments == ()
    linked = link_document(document, {"who:robar": "who:decidió"})
    [subject] = get_frame(linked, "robar").arguments
    assert (subject.role, subject.text, subject.referent.text, subject.entity) == ("arg0-agt", None, "Gil", 1)
    assert linked.entities[0].mentions == (Mention(0, 3),)


def test_an_infinitive_shares_a_dropped_subject():
    document = link_document(build_document("Quise/V1/0/sentence robar/INF/1/cd"), {"who:robar": "who:quise"})
    first, second = document.frames
    assert first.arguments[0].entity == second.arguments[0].entity == 1
    assert get_participants(document, "robar").who == "[1 sg]"


def test_a_participles_implicit_subject_is_its_patient():
    document = build_document("Gil/PER/0/sentence ,/F/3/f detenido=detener/PART/1/S")
    linked = link_document(document, {"whom:detener": "Gil"})
    assert [(a.role, a.referent.text) for a in linked.frames[0].arguments] == [("arg1-pat", "Gil")]
    assert get_participants(linked, "detener")[:2] == (None, "Gil")


def test_a_relative_pronoun_has_its_antecedent_as_referent():
    document = link_document(build_document("El/D/2/spec juez/N/0/sentence que/REL/4/suj robó/V/2/S"), {"que": "juez"})
    [subject] = document.frames[0].arguments
    assert (subject.text, subject.referent.text, get_participants(document, "robó").who) == (
        "que",
        "El juez",
        "El juez",
    )


def test_a_clitic_is_a_mention_inside_its_verb():
    document = build_document(SAW, "Quise/V1/0/sentence detenerlo=detener/INF/1/cd")
    linked = link_document(document, {"whom:detener": "Paz"})
    assert [linked.text[mention.start : mention.end] for mention in linked.entities[1].mentions] == ["Paz", "lo"]
    assert get_participants(linked, "detener").whom == "Paz"
    assert get_participants(link_document(document), "detener").whom == "[3 sg]"


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("El/D/2/spec hijo/N/0/sentence de/S/2/sp Gil/PER/3/sn", "El hijo de Gil"),
        ("El/D/2/spec bar/N/0/sentence (/F/4/f Lugo/LOC/2/sn )/F/4/f", "El bar"),
        ("El/D/2/spec hombre/N/0/sentence que/REL/4/suj vino/V/2/S", "El hombre"),
        ("Tristemente/rg/2/spec niños/NS/0/sentence", "niños"),
    ],
)
def test_a_description_ends_before_a_clause_or_punctuation(phrase, expected):
    head = next(word.partition("/")[0] for word in phrase.split() if word.endswith("sentence"))
    assert get_participants(link_document(build_document(phrase, FLED), {"who:huir": head}), "huir").who == expected


def test_an_entity_keeps_its_longest_description_and_a_row_its_own_words():
    document = build_document(JUDGE, "El/D/2/spec titular/N/5/suj del/S/2/sp juzgado/N/3/sn huyó/V/0/sentence")
    linked = link_document(document, {"titular": "juez"})
    assert [entity.description for entity in linked.entities] == ["El titular del juzgado"]
    assert get_participants(linked, "hablar").who == "El juez"


def test_a_name_takes_its_most_frequent_type():
    document = link_document(build_document(*(f"Lugo/{tag}/2/suj ganó/V/0/sentence" for tag in ("LOC", "PER", "LOC"))))
    assert [name.type for sentence in document.sentences for name in sentence.names] == ["location"] * 3


def test_a_heading_has_no_frames():
    turns = ["PREGUNTA=preguntar/V/0/sentence :/F/1/f Llovió/V/1/S", "JUEZ/N/0/sentence :/F/1/f Nevó/V/1/S"]
    assert [f.lemma for f in link_document(build_document(*turns * 2, separator="\n")).frames] == ["llovió", "nevó"] * 2


def test_a_document_may_hold_only_headings():
    document = link_document(
        build_document(*["JUEZ/N/0/sentence :/F/1/f", "TESTIGO/N/0/sentence :/F/1/f"], separator="\n")
    )
    assert [entity.description for entity in document.entities] == ["JUEZ", "TESTIGO"] and document.quotes == ()


def test_a_very_deep_tree_is_linked():
    tree = " ".join(f"Gil/PER/{n}/sn" if n % 2 else f"juez/N/{n}/sn" for n in range(1100))
    assert [entity.name for entity in link_document(build_document(tree)).entities] == ["Gil"]


def test_a_ud_tree_is_linked(write):
    words = [
        "La el DET PronType=Art 2 det _", "jueza jueza NOUN Number=Sing 5 nsubj ArgTem=arg0:agt",
        "Ana Ana PROPN _ 2 appos _", "Gil Gil PROPN _ 3 flat _", "ve ver VERB Number=Sing|Person=3 0 root _",
        "a a ADP _ 7 case _", "alguien alguien PRON _ 5 obj ArgTem=arg1:pat",
        "que que PRON PronType=Rel 9 nsubj ArgTem=arg0:agt", "roba robar VERB Number=Sing|Person=3 7 acl:relcl _",
    ]  # fmt: skip
    lines = ["{}\t{}\t{}\t{}\t_\t{}\t{}\t{}\t_\t{}\n".format(n, *word.split()) for n, word in enumerate(words, 1)]
    [document] = papeles.read_documents(write("a.conllu", "".join(lines) + "\n"))
    linked = link_document(document, {"que": "alguien", "jueza": "Ana"})
    assert linked.frames[-1].arguments[0].referent.head == 7 and get_participants(linked, "ver").who == "Ana Gil"


def test_a_treebank_with_elliptic_tokens_is_linked(train_file):
    documents = [link_document(document) for document in papeles.read_documents(train_file)]
    subjects = [a for d in documents for frame in d.frames for a in frame.arguments if a.head and not a.text]
    assert subjects and all(subject.entity for subject in subjects)


@st.composite
def generate_trees(draw):
    tags = "PER ORG NP N NS D S C F V VS V1 INF PART REL pp3msa00 dp3cs0 z vmg0000 rg cs".split()
    relations = "suj cd ci cc creg atr sn sp S coord v spec ao conj cpred".split()
    order = draw(st.permutations(range(1, draw(st.integers(2, 12)))))
    heads = {number: draw(st.sampled_from(order[:index] or [0])) for index, number in enumerate(order)}
    forms = st.sampled_from('a decir según Gil verlo quien lo ser , « » " — : JUEZ: P. R.'.split())
    return " ".join(
        f"{draw(forms)}/{draw(st.sampled_from(tags))}/{heads[n]}/{draw(st.sampled_from(relations))}"
        for n in sorted(heads)
    )


@given(st.lists(generate_trees(), min_size=1, max_size=4), st.sampled_from([None, None, "Eva"]), st.integers(0, 1000))
def test_any_tree_and_prediction_give_valid_ids_and_offsets(trees, speaker, seed):
    graph = LinkGraph(TokenTable(CLITICS(replace(build_document(*trees, separator="\n"), speaker=speaker))))
    rng, candidates = np.random.default_rng(seed), CandidateFinder(graph).find_candidates(np.arange(graph.node_count))
    sources, columns = np.nonzero(candidates >= 0)
    assert (PairFeatures(graph).compute(sources, columns, candidates[sources, columns]) >= 0).all()
    assert len(compute_token_features(graph)) == graph.table.row_count
    is_allowed = np.column_stack([candidates >= 0, np.ones(graph.node_count), graph.kind[:-1] == Kind.SOURCE])
    weights = is_allowed * np.exp(rng.normal(0, 8, is_allowed.shape))
    factuality = rng.dirichlet(np.ones(6), len(graph.table.frames))
    prediction = LinkPrediction(candidates, weights / weights.sum(1, keepdims=True), factuality)
    document = apply_links(graph, prediction, list_implicit_subjects(graph), 0.6)
    for stage in DOCUMENT_STAGES:
        document = stage(document)
    ids, frames = [entity.id for entity in document.entities], document.frames
    assert ids == list(range(1, len(ids) + 1))
    used = [n for f in frames for n in (f.who, f.whom, f.said_by, *(a.entity for a in f.arguments))]
    assert {*used, *(quote.said_by for quote in document.quotes)} <= {None, *ids}
    assert all(0 <= m.start <= m.end <= len(document.text) for entity in document.entities for m in entity.mentions)
    assert all(
        0 <= q.start < q.end <= len(document.text) and q.text[0] == document.text[q.start] for q in document.quotes
    )
    assert all(frame.factuality and 0 <= frame.score <= 1 for frame in frames)
    assert len(list(events_of(document))) == len(frames) and len(list(iter_quotations(document))) <= len(
        document.quotes
    )
