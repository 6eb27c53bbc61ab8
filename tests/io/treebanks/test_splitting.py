"""The standard splits, and sampling for training at a smaller size."""

import re

from msgspec.structs import replace

import papeles
from papeles.io.treebanks.splitting import sample_sentences, split_corpus


def test_samples_are_whole_documents(train_file):
    [document] = papeles.read_documents(train_file)
    documents = [replace(document, id=str(n), sentences=document.sentences[n : n + 3]) for n in range(0, 12, 3)]
    sample = [sentence.text for sentence in sample_sentences(documents, 10_000, seed=1)]
    assert sorted(sample[n : n + 3] for n in range(0, 12, 3)) == sorted(
        [s.text for s in d.sentences] for d in documents
    )
    assert len(sample_sentences(documents, 1)) == 1


def test_a_cess_file_with_documents_of_several_parts_is_in_none_of_them(write, tmp_path):
    expected = {
        "train": "1_19990101.tbf",
        "dev": "06010100-17.tbf",
        "test": "06010100-16.tbf",
        "mixed": "24_20020601.tbf",
    }
    for name in expected.values():
        write(f"download/{name}", "")
    split_corpus(tmp_path / "download", tmp_path / "split")
    assert {path.parent.name: path.name for path in tmp_path.glob("split/*/*")} == expected


def test_the_catalan_split_follows_ud(data, tmp_path):
    split_corpus(data / "cess-ca", tmp_path / "split")
    parts = {path.name: path.parent.name for path in tmp_path.glob("split/*/*")}
    for part in ("train", "dev", "test"):
        text = (data / f"ud-ancora/ca_ancora-ud-{part}.conllu").read_text("utf-8")
        names = [f"{name}.tbf" for name in re.findall(r"newdoc id = 3LB-CAT-(\S+)", text)]
        names += [f"{number}_{date}.tbf" for date, number in re.findall(r"newdoc id = CESS-CAT-\w+-(\d+)-(\d+)", text)]
        assert {parts[name] for name in names if name in parts} == {part, "mixed"}
