"""Run the README's and the docs' `console` and `pycon` examples, each page in its own directory."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def matches_example(output, expected):
    """Where an example leaves something out with `…`, its columns' widths may differ too."""
    if "…" not in expected:
        return output.strip() == expected.strip()
    pieces = (re.escape(" ".join(piece.split())) for piece in expected.split("…"))
    return re.fullmatch(".*".join(pieces), " ".join(output.split()))


@pytest.fixture(autouse=True)
def use_example_directory(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if find_code_blocks(page, "console")], ids=lambda page: page.name
)
def test_commands(cli, page):
    for example in re.split(r"^\$ ", "".join(find_code_blocks(page, "console")), flags=re.MULTILINE)[1:]:
        line, _, expected = example.partition("\n")
        outputs = [cli(*shlex.split(part)[1:]).out for part in line.split(" && ") if part.startswith("papeles ")]
        assert outputs and (not expected or matches_example(outputs[-1], expected)), outputs[-1]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if find_code_blocks(page, "pycon")], ids=lambda page: page.name
)
def test_python(page):
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(find_code_blocks(page, "pycon")), {}, page.name, str(page), 0
    )
    assert doctest.DocTestRunner().run(examples) == (0, len(examples.examples))


def test_link_targets_exist():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []
