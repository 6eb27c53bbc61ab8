"""The optimized parts of the networks, each against a direct computation."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from training_samples import SMALL
from trees import build_document

from papeles.components.linking.graph import Kind, LinkGraph
from papeles.components.linking.resolution import STOP, WRITER
from papeles.components.linking.tokens import TokenTable
from papeles.systems.neural import link_model
from papeles.systems.neural.encoder.windows import MAX_PIECES, Window
from papeles.training.batches import join_link_examples
from papeles.training.export import export_link_network
from papeles.training.link_network import LinkNetwork
from papeles.training.link_targets import build_link_example
from papeles.training.network import BiLSTM
from papeles.training.torch_encoder import pack_windows
from papeles.training.trainer import move_to_device
from papeles.training.warm_start import load_link_weights

TREES = (
    "Gil/PER/2/suj vio=ver/V/0/sentence a/S/2/cd Paz/PER/3/sn",
    "Dijo=decir/V/0/sentence que/cs/5/conj el/D/4/spec juez/N/5/suj huyó=huir/V/1/cd",
    "No/NO/0/sentence",
)


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    network = LinkNetwork(SMALL).eval().requires_grad_(False)
    for norm in network.norms:  # as after training
        norm.bias.normal_(std=0.1)
    return network


@pytest.fixture(scope="module")
def parts(network):
    return export_link_network(network)


def generate_states(document):
    rng = np.random.default_rng(0)
    return [rng.normal(size=(len(s.tokens), SMALL.link_width)).astype(np.float32) for s in document.sentences]


def predict_links(parts, document):
    return link_model.LinkModel(parts).predict(LinkGraph(TokenTable(document)), generate_states(document))


def build_link_batch(*documents):
    examples = [build_link_example(document, None) for document in documents]
    return move_to_device(join_link_examples(examples), torch.device("cpu"))


def test_onnx_graph_and_kernel_match_the_network_in_a_padded_batch(network, parts):
    documents = [build_document(*TREES[:2]), build_document(*TREES * 2)]
    batch = build_link_batch(*documents)
    states = torch.from_numpy(np.concatenate([array for d in documents for array in generate_states(d)]))
    outputs, (sources, columns, targets) = network(states, *batch[:6], batch), batch.pairs.unbind(1)
    logits = torch.full((len(batch.node_kinds), WRITER + 1), -torch.inf)
    logits[sources, columns] = network.score_pairs(outputs["vectors"], sources, targets, batch.pair_features)
    logits[:, STOP:] = outputs["terminals"]
    logits[batch.node_kinds != Kind.SOURCE, WRITER] = -torch.inf
    predictions = [predict_links(parts, document) for document in documents]
    np.testing.assert_allclose(np.vstack([p.probabilities for p in predictions]), logits.softmax(1), atol=1e-5)
    np.testing.assert_allclose(
        np.vstack([p.factuality for p in predictions]), outputs["factuality"].softmax(1), atol=1e-5
    )


@pytest.mark.parametrize("variant", ["interpreted", "compiled"])
def test_score_pairs_kernel_matches_the_network(network, parts, variant):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(9, 4, SMALL.pair_width)).astype(np.float32)
    sources, targets = rng.integers(9, size=(2, 40))
    features = np.array([rng.choice(len(parts["pair_embeddings"]), 10, replace=False) for _ in sources])
    expected = network.score_pairs(*map(torch.from_numpy, (vectors.reshape(9, -1), sources, targets, features)))
    arguments = vectors, sources, targets, features, parts["pair_embeddings"], parts["pair_weights"]
    np.testing.assert_allclose(getattr(link_model.score_pairs, variant)(*arguments), expected, atol=1e-4)


def test_exported_link_weights_load_unchanged(network, parts):
    loaded = LinkNetwork(SMALL)
    load_link_weights(loaded, parts)
    torch.testing.assert_close(loaded.state_dict(), network.state_dict())


@pytest.mark.parametrize("tree", ["No/NO/0/sentence", "Gil/PER/0/sentence", "Llover/INF/0/sentence"])
def test_a_document_may_lack_frames_or_mentions(parts, tree):
    document = build_document(tree)
    prediction = predict_links(parts, document)
    assert len(prediction.factuality) == len(document.frames)
    np.testing.assert_allclose(prediction.probabilities.sum(1), 1, atol=1e-5)


def test_the_node_block_size_does_not_change_the_prediction(parts, monkeypatch):
    document = build_document(*TREES * 2)
    expected = predict_links(parts, document)
    monkeypatch.setattr(link_model, "_NODES_AT_ONCE", 5)
    for actual_array, expected_array in zip(predict_links(parts, document), expected, strict=True):
        np.testing.assert_allclose(actual_array, expected_array, atol=1e-6)


@pytest.mark.parametrize("section_tokens", [1, 7, 10])
def test_a_long_document_is_encoded_in_sections(network, section_tokens, monkeypatch):
    """With no sentence layer and no repeated name, no vector depends on another section."""
    local_network = LinkNetwork(SMALL)
    local_network.load_state_dict(network.state_dict())
    for name, parameter in local_network.sentence_layer.named_parameters():
        if "bias_ih" in name:  # closes the output gates
            parameter.data[-SMALL.link_width // 2 :] = -100
    local_parts, document = export_link_network(local_network), build_document(*TREES, *TREES[1:] * 2)
    expected = predict_links(local_parts, document)
    monkeypatch.setattr(link_model, "_SECTION_TOKENS", section_tokens)
    for actual_array, expected_array in zip(predict_links(local_parts, document), expected, strict=True):
        np.testing.assert_allclose(actual_array, expected_array, atol=1e-5)


def test_a_name_stays_a_candidate_in_later_sections(parts, monkeypatch):
    monkeypatch.setattr(link_model, "_SECTION_TOKENS", 8)
    document = build_document(TREES[0], *[TREES[1]] * 5, TREES[0], TREES[1])
    graph, prediction = LinkGraph(TokenTable(document)), predict_links(parts, document)
    last_slot = graph.who_at.max()
    assert prediction.probabilities[last_slot, :STOP][graph.root[prediction.candidates[last_slot]] == 0].sum() > 0


@settings(max_examples=20)
@given(st.lists(st.integers(1, 7), min_size=1, max_size=4))
def test_padded_bilstm_matches_unpadded(lengths):
    torch.manual_seed(0)
    layer, states = BiLSTM(3, 4), torch.randn(len(lengths), max(lengths), 3)
    padded = layer(states, torch.tensor(lengths))
    forward, backward = layer.directions
    for row, length in enumerate(lengths):
        inputs = states[row, :length]
        expected = torch.cat([forward(inputs)[0], backward(inputs.flip(0))[0].flip(0)], 1)
        torch.testing.assert_close(padded[row, :length], expected)
        torch.testing.assert_close(layer(inputs[None])[0], expected)


@given(st.lists(st.integers(1, 12) | st.just(MAX_PIECES + 9), min_size=1, max_size=8))
def test_pack_windows_keeps_each_window_contiguous(word_counts):
    windows = [Window(np.arange(n + 2) + 7 * i, np.r_[-1, :n, -1], n) for i, n in enumerate(word_counts)]
    piece_ids, positions, window_indices, word_indices = (tensor.numpy() for tensor in pack_windows(windows))
    for index, window in enumerate(windows):
        rows, columns = cells = np.nonzero(window_indices == index)
        length, first_word = min(len(window.piece_ids), MAX_PIECES + 2), 1 + sum(word_counts[:index])
        assert len(set(rows)) == 1 and (columns - columns[0]).tolist() == positions[cells].tolist() == [*range(length)]
        assert piece_ids[cells].tolist() == window.piece_ids[:length].tolist()
        assert word_indices[cells].tolist() == [0 if n < 0 else first_word + n for n in window.word_indices[:length]]
    assert not word_indices[window_indices < 0].any() and (window_indices[:, 0] >= 0).all()
