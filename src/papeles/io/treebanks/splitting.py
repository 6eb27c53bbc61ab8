"""The standard train, dev and test documents of AnCora-Es and CESS-Cat."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable
from importlib.resources import files
from itertools import chain
from pathlib import Path

import numpy as np

from papeles.document import Document, Sentence
from papeles.errors import PapelesError
from papeles.syntax.frames import remove_nominal_frames


def _read_split_lists() -> dict[str, str]:
    """Map the end of a file's path to its part. Files that are not listed belong to `train`."""
    list_files = files("papeles.io.treebanks").joinpath("splits").iterdir()
    return {
        name: list_file.name.split(".")[1] for list_file in list_files for name in list_file.read_text("utf-8").split()
    }


def split_corpus(corpus: Path, output_directory: Path) -> Counter[str]:
    """Copy a downloaded corpus into a subdirectory of `output_directory` for each part, and count their files.

    The parts are `train`, `dev` and `test`. A CESS file that joins documents of several goes to `mixed`.
    """
    if output_directory.exists() and (not output_directory.is_dir() or any(output_directory.iterdir())):
        raise PapelesError(f"{output_directory} already exists; name a new directory")
    parts, copies = _read_split_lists(), dict[Path, Path]()
    for path in sorted([*corpus.rglob("[!.]*.tbf.xml"), *corpus.rglob("[!.]*.tbf")]):
        name = f"{path.parent.name}/{path.name}" if path.suffix == ".xml" else path.name
        if copies.setdefault(Path(parts.get(name, "train"), name), path) != path:
            raise PapelesError(f"{corpus} has {name} twice; name the directory of one corpus, such as ancora-3.0.1es")
    counts = Counter(relative_path.parts[0] for relative_path in copies)
    if not counts["dev"] or not counts["test"]:
        raise PapelesError(
            f"{corpus} lacks the standard dev and test documents; it should be AnCora-Es or CESS-Cat as downloaded"
        )
    output_directory.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output_directory.resolve().parent) as temporary_directory:
        for relative_path, path in copies.items():
            Path(temporary_directory, "split", relative_path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(temporary_directory, "split", relative_path))
        Path(temporary_directory, "split").replace(output_directory)
    return counts


def sample_sentences(documents: Iterable[Document], word_count: int, seed: int = 0) -> list[Sentence]:
    """Sample whole documents at random until they hold `word_count` words. The frames of nouns are removed.

    A treebank without constituents is sampled in runs of ten sentences.
    """
    groups: dict[Hashable, list[Sentence]] = {}
    pairs = ((document, sentence) for document in documents for sentence in document.sentences)
    for index, (document, sentence) in enumerate(pairs):
        is_document = sentence.tree and document.id != sentence.origin
        groups.setdefault(str(document.id) if is_document else index // 10, []).append(sentence)
    sample, units = [], list(groups.values())
    for sentence in chain.from_iterable(units[i] for i in np.random.default_rng(seed).permutation(len(units))):
        if word_count <= 0:
            break
        sample.append(remove_nominal_frames(sentence))
        word_count -= sum(not token.elliptic for token in sentence.tokens)
    return sample
