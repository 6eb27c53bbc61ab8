import pytest
import torch

import papeles


@pytest.fixture(autouse=True)
def isolate_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def corpus(train_file):
    return list(papeles.read_documents(train_file, nouns=True))


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory, treebank):
    """An untrained encoder with XLM-R's architecture, in a directory."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast, XLMRobertaConfig, XLMRobertaModel

    directory = tmp_path_factory.mktemp("encoder")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *sorted({letter for s in treebank for letter in s.text} - {" "})]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    PreTrainedTokenizerFast(
        tokenizer_object=backend, cls_token="<s>", sep_token="</s>", unk_token="<unk>"
    ).save_pretrained(directory)
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 16,
        "max_position_embeddings": 514,
    }
    XLMRobertaModel(XLMRobertaConfig(vocab_size=len(pieces), **sizes)).save_pretrained(directory)
    return str(directory)
