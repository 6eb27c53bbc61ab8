import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from safetensors.numpy import load_file, save_file
from training_samples import SMALL, train_system
from treebank_samples import CESS

import papeles
from papeles.evaluation.statistics import score_dependencies
from papeles.systems import open_system
from papeles.systems.neural import labeller
from papeles.systems.neural.analysis import SentenceInput
from papeles.systems.neural.casing import Caser, list_capitalised_words
from papeles.systems.neural.encoder.encoder import EncoderConfig, measure_encoder, open_encoder
from papeles.systems.neural.encoder.windows import MAX_PIECES
from papeles.systems.neural.settings import get_continuation_settings
from papeles.systems.neural.subwords import MAX_WORD_PIECES
from papeles.systems.neural.vocabulary import RAW, ROOT, Vocabulary
from papeles.training import noise_augmentation, precision
from papeles.training.export import export_labeller
from papeles.training.network import Labeller
from papeles.training.neural import gather_documents
from papeles.training.rewrites import rewrite_clauses
from papeles.training.torch_encoder import TorchEncoder, pack_windows
from papeles.training.trainer import Trainer

FROZEN = Path(__file__).parent.parent / "frozen"


@pytest.mark.parametrize(("use", "adapted"), [("embeddings", 0), ("encoder", 0), ("encoder", 10)])
def test_a_saved_model_has_learned_its_treebank(treebank, corpus, tiny_encoder, tmp_path, use, adapted):
    train_system(corpus * 2, tmp_path, replace(SMALL, adapted_epochs=adapted, **{use: tiny_encoder})).save(
        tmp_path / "m"
    )
    nlp = papeles.load(tmp_path / "m")
    scores = score_dependencies(treebank, nlp.label(treebank)).compute_scores()
    assert scores["las"] > 90 and scores["semantic_f1"] > 90
    [sentence] = nlp("Ana Ruiz no compró el piso.").sentences
    assert sentence.tokens[0].text == "Ana Ruiz" and sentence.frames[0].negated and sentence.language is None


def test_a_resumed_run_equals_an_unbroken_one(corpus, tiny_encoder, tmp_path, monkeypatch):
    settings, run_step = replace(SMALL, epochs=3, encoder=tiny_encoder, adapted_epochs=2), Trainer.run_step

    def interrupt_last_epoch(trainer, step, batch):
        if step[0] == 2:
            raise InterruptedError
        return run_step(trainer, step, batch)

    whole = train_system(corpus, tmp_path / "whole", settings)
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(Trainer, "run_step", interrupt_last_epoch)
        train_system(corpus, tmp_path / "broken", settings)
    assert torch.load(tmp_path / "broken/checkpoint.pt")["epochs"] == 2
    resumed = train_system(corpus, tmp_path / "broken", settings)
    assert resumed.file.parts["labeller"] == whole.file.parts["labeller"]
    with pytest.raises(papeles.PapelesError, match="other data or settings"):
        train_system(corpus * 2, tmp_path / "broken", settings)


@pytest.mark.parametrize("has_bfloat16", [False, True])
def test_training_multiplies_in_bfloat16_only_where_the_processor_has_it(corpus, monkeypatch, has_bfloat16):
    monkeypatch.setattr(precision, "cpu_has_bfloat16", lambda: has_bfloat16)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    seen, addmm = set(), torch.addmm
    monkeypatch.setattr(torch, "addmm", lambda *args, **kwargs: seen.add(args[0].dtype) or addmm(*args, **kwargs))
    trainer = Trainer(gather_documents(corpus, SMALL), SMALL)
    steps = trainer.plan_epoch(0)
    trainer.run_step(steps[0], next(trainer.iter_batches(steps)))
    assert seen == {torch.bfloat16 if has_bfloat16 else torch.float32}


@pytest.mark.parametrize("convert", [lambda x: x.bfloat16(), lambda x: x.to(dtype=torch.bfloat16, copy=True)])
def test_either_way_of_converting_gives_an_exact_copy_where_bfloat16_is_slow(monkeypatch, convert):
    monkeypatch.setattr(precision, "cpu_has_bfloat16", lambda: False)
    given = torch.tensor([1 / 3])
    with precision.avoid_slow_bfloat16(given.device):
        copy = convert(given)
    assert copy is not given and copy.dtype == torch.float32 and torch.equal(copy, given)


def test_int8_graph_matches_the_network(corpus, tmp_path):
    settings, words = replace(SMALL, epochs=20, rewritten=0), "El alcalde firmó el contrato .".split()
    runtime, trainer = (
        train_system(corpus, tmp_path, settings).runtime,
        Trainer(gather_documents(corpus, settings), settings),
    )
    trainer.modules.load_state_dict(torch.load(tmp_path / "checkpoint.pt")["modules"])
    network = trainer.network.eval().cpu()
    encoded = torch.from_numpy(np.stack([*map(trainer.builder._encode_word, [ROOT, *words])])).long()[None]
    with torch.no_grad():
        vectors = network.words(encoded[..., MAX_WORD_PIECES:], torch.zeros(1, len(words) + 1, 1))
        expected = network.reader(vectors, torch.full(vectors.shape[:2], RAW))
    runtime.words.cache_words([ROOT, *words])
    actual = runtime.run_reader([SentenceInput(words)])
    assert actual.keys() == expected.keys()
    for name, exact in expected.items():
        assert np.abs(exact.numpy() - actual[name]).max() < 0.05 * exact.abs().max() + 0.02


@pytest.mark.parametrize("predicates", [[2, 5], []])
def test_the_labellers_graph_gives_sentences_in_one_row_what_the_network_gives_each(predicates):
    vocabulary = Vocabulary([], [], [], [("", ""), ("suj", "arg0"), ("cd", "arg1")], ["a1", "a2"], ["", "firmar"])
    torch.manual_seed(0)
    network, (governors, dependents) = Labeller(vocabulary, SMALL).eval(), torch.randn(2, 2, 4, SMALL.label_width)
    heads, lemmas = torch.tensor([[-1, 2, 0, 2], [-1, 0, 1, 2]]), torch.tensor([[0, 0, 1, 0], [0, 1, 0, 0]])
    given = {"governors": governors, "dependents": dependents, "heads": heads, "lemmas": lemmas}
    expected = {name: scores.detach().flatten(0, 1).numpy() for name, scores in network(**given).items()}
    rows = {name: values.flatten(0, 1).numpy() for name, values in given.items()}
    rows["heads"] = np.array([-1, 2, 0, 2, -1, 4, 5, 6])
    actual = labeller.Labeller(export_labeller(network))([slice(0, 4), slice(4, 8)], np.array(predicates, int), **rows)
    tokens = rows["heads"] >= 0
    np.testing.assert_allclose(actual["labels"][tokens], expected["labels"][tokens], atol=1e-5)
    for name in ("subjects", "senses"):
        np.testing.assert_allclose(actual[name], expected[name][predicates], atol=1e-5)


def test_a_treebank_without_roles_gets_those_that_fit_its_trees(corpus, write, tmp_path):
    catalan = list(papeles.read_documents(write("a.tbf", CESS)))
    [document] = train_system(corpus + catalan * 10, tmp_path, SMALL).complete_treebank(corpus + catalan)
    [labelled] = document.sentences
    assert labelled.tokens == catalan[0].sentences[0].tokens
    assert {(a.role, a.head) for frame in labelled.frames for a in frame.arguments} >= {
        ("arg1-pat", 5),
        ("argM-tmp", 7),
        ("argM-loc", 8),
    }


def test_sentences_longer_than_the_encoder_are_read_in_windows(tiny_encoder):
    [vectors] = open_encoder(EncoderConfig(tiny_encoder, {}))([[("contrato", "") * 200]])
    assert vectors.shape == (400, 16) and np.abs(vectors[::2]).sum(1).min() > 1 and not vectors[1::2].any()


@pytest.mark.parametrize("window_pieces", [0, MAX_PIECES])
def test_adapters_added_into_the_weights_give_the_vectors_of_training(tiny_encoder, window_pieces):
    config = EncoderConfig(tiny_encoder, {}, first_adapted_layer=0, window_pieces=window_pieces)
    torch.manual_seed(0)
    encoder = TorchEncoder(config).eval()
    for name, parameter in encoder.named_parameters():
        if name.endswith(".up"):
            torch.nn.init.normal_(parameter, std=0.1)
    passages = [[("el", "", "contrato", "nuevo"), ("la", "ley", "no", "es")], [("el", "sol")], [("la",)]]
    windows = [window for passage in passages for window in encoder.builder.iter_windows(passage, window_pieces)]
    expected = encoder(pack_windows(windows), 11)[1:].detach().numpy()
    adapted, unadapted = open_encoder(config._replace(adapters=encoder.get_adapters())), open_encoder(config)
    assert np.abs(expected - np.concatenate(adapted(passages))).max() < 0.05
    assert np.abs(expected - np.concatenate(encoder.to_runtime()(passages))).max() < 0.05
    assert np.abs(expected - np.concatenate(unadapted(passages))).max() > 0.2


def test_an_encoder_of_another_size_is_refused(tiny_encoder):
    with pytest.raises(papeles.PapelesError, match="not the encoder that"):
        open_encoder(
            EncoderConfig(tiny_encoder, {"0.output.dense": {"up": np.zeros((768, 2)), "down": np.zeros((2, 3072))}})
        )


def test_a_missing_encoder_says_what_to_do(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PAPELES_ENCODER", str(tmp_path))
    assert "name that in PAPELES_ENCODER" in cli("parse", "--model", "large", "--text", "Llueve.", status=2).err


def test_eight_bit_products_are_close_to_floats_whatever_the_batch(tiny_encoder, treebank):
    passages = [[tuple(token.text for token in sentence.tokens if not token.elliptic)] for sentence in treebank]
    config = EncoderConfig(tiny_encoder, {})
    exact, quantised = open_encoder(config), open_encoder(measure_encoder(config, passages))
    error = np.abs(np.concatenate(exact(passages)) - np.concatenate(quantised(passages))).max()
    assert 0 < error < 0.02
    assert (quantised([[("la", "ley")]])[0] == quantised([[("la", "ley")], [("el", "sol")]])[0]).all()


def test_another_encoder_of_the_same_shape_is_refused(tiny_encoder, tmp_path):
    checksum = EncoderConfig(tiny_encoder, {}).load_pretrained().compute_checksum()
    other = shutil.copytree(tiny_encoder, tmp_path / "other")
    weights = load_file(other / "model.safetensors")
    save_file({f"roberta.{name}": values for name, values in weights.items()}, other / "model.safetensors")
    assert open_encoder(EncoderConfig(str(other), {}, checksum))([[("ley",)]])[
        0
    ].any()  # the same values, saved another way
    save_file({name: values * 1.01 for name, values in weights.items()}, other / "model.safetensors")
    with pytest.raises(papeles.ModelError, match="its checksum differs"):
        open_encoder(EncoderConfig(str(other), {}, checksum))


def test_a_model_with_an_encoder_runs_without_pytorch(corpus, tiny_encoder, tmp_path):
    train_system(corpus, tmp_path, replace(SMALL, epochs=1, encoder=tiny_encoder)).save(tmp_path / "m")
    blocked = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; import papeles"
    program = f"{blocked}; print(papeles.load(sys.argv[1])('Llueve.').sentences[0].is_parsed)"
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "m"], text=True) == "True\n"


@pytest.mark.parametrize("use", ["embeddings", "encoder"])
def test_training_continues_from_a_finished_model(corpus, treebank, tiny_encoder, tmp_path, use):
    first = train_system(corpus * 2, tmp_path / "first", replace(SMALL, epochs=30, **{use: tiny_encoder}))
    settings = replace(get_continuation_settings(first.settings), epochs=1, learning_rate=0.0)
    second = train_system(corpus, tmp_path / "second", settings, start=first.file)
    agreement = score_dependencies(first.label(treebank), second.label(treebank)).compute_scores()
    assert agreement["las"] > 98 and agreement["semantic_f1"] > 98


@pytest.mark.parametrize("path", ["neural.papeles", "0.2.0/neural.papeles"], ids=["format 1", "format 2"])
def test_training_starts_from_a_model_of_an_earlier_format(corpus, treebank, tmp_path, path):
    first = open_system(FROZEN / path)
    settings = replace(get_continuation_settings(first.settings), epochs=1, learning_rate=0.0)
    second = train_system(corpus, tmp_path, settings, start=first.file)
    agreement = score_dependencies(first.label(treebank), second.label(treebank)).compute_scores()
    assert agreement["las"] > 95 and agreement["semantic_f1"] > 95


def test_names_and_the_roles_of_nouns_are_learned(write, tmp_path):
    name = '<sn><grup.nom><n wd="{}" pos="np00000" postype="proper" ne="{}"/></grup.nom></sn>'
    sentence = f"""<sentence><sn func="suj" arg="arg1" tem="tem"><spec><d wd="La"/></spec><grup.nom>
        <n wd="detención" lem="detención" origin="deverbal"/>
        <sp func="cn" arg="arg1" tem="pat"><prep><s wd="de"/></prep>{name.format("Luis_Ferrer", "person")}</sp>
        </grup.nom></sn><grup.verb><v wd="ocurrió" lem="ocurrir" lss="B21"/></grup.verb>
        <sp func="cc" arg="argM" tem="loc"><prep><s wd="en"/></prep>{name.format("Lugo", "location")}</sp></sentence>"""
    corpus = list(papeles.read_documents(write("a.xml", f'<article lng="es">{sentence * 20}</article>'), nouns=True))
    train_system(corpus, tmp_path, replace(SMALL, epochs=120, languages=("es",))).save(tmp_path / "m")
    [actual] = papeles.load(tmp_path / "m")("La detención de Luis Ferrer ocurrió en Lugo").sentences
    assert [(name.text, name.type) for name in actual.names] == [("Luis Ferrer", "person"), ("Lugo", "location")]
    noun = actual.frames[0]
    assert (noun.lemma, noun.verb, noun.nominal) == ("detención", "detener", True)
    assert [(a.role, a.text) for a in noun.arguments] == [("arg1-pat", "de Luis Ferrer")]


def test_rewritten_clauses_keep_their_roles(nlp):
    [sentence] = nlp("La alcaldesa firmó el contrato.").sentences
    rewrites = [s for seed in range(40) for s in rewrite_clauses([sentence], 100, seed)]
    roles = {s.text: {(a.role, a.text) for a in s.frames[0].arguments} for s in rewrites}
    fronted = {("arg0-agt", "la alcaldesa"), ("arg1-pat", "El contrato"), ("arg1-pat", "lo")}
    assert roles["El contrato lo firmó la alcaldesa."] == fronted
    assert roles["Firmo el contrato."] == {("arg0-agt", None), ("arg1-pat", "el contrato")}
    assert all(s.is_parsed and s.frames[0].lemma == "firmar" for s in rewrites)


def test_noise_changes_only_case_and_accents():
    words = ["El", "niño", "llegó", "a", "Ávila", "."]
    copies = {" ".join(noise_augmentation.add_noise(words, random.Random(seed))) for seed in range(300)}
    assert {"el niño llegó a ávila .", "El niño llego a Avila .", "El Niño Llegó a Ávila ."} < copies
    assert {copy.lower().translate(str.maketrans("ñóá", "noa")) for copy in copies} == {"el nino llego a avila ."}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("el psoe gana en lugo", "El PSOE gana en Lugo"),
        ("EL PSOE GANA EN LUGO , dice Ana", "El PSOE gana en Lugo , dice Ana"),
        ("¿ GANA ETXEBERRIA EN UGT ?", "¿ Gana Etxeberria en UGT ?"),
        ("El PSOE y UGT ganan en lugo", "El PSOE y UGT ganan en lugo"),
    ],
)
def test_words_get_their_usual_case_only_where_capitals_tell_nothing(given, expected):
    capitalised = list_capitalised_words([["Gana", "el", "PSOE", "en", "Lugo"]] * 2)
    assert " ".join(Caser(capitalised, {"el", "gana", "en"}.__contains__)(given.split())) == expected
