"""Markdown files."""

import pytest
from sample_files import DAY, convert_to_records, read_documents


def test_markdown(write):
    front = '---\ntitle: "El contrato"\ndate: 2024-03-05\n---\n'
    body = (
        "# Firma\nEl **juez** [firmó](https://example.org) la\norden. ![foto](a.png)\n\n- Llueve\n- Nieva\n```\nx\n```"
    )
    [document] = read_documents(write("a.md", (front + body).replace("\n", "\r")))
    assert document.text.split("\n\n") == ["Firma", "El juez firmó la orden.", "Llueve", "Nieva"]
    assert (document.meta["title"], document.date) == ("El contrato", DAY)
    assert read_documents(write("a.md", body))[0].meta == {"title": "Firma"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ribas[^1] ~~no **lo** ha~~ firmó.<br>Dijo «ya está».", ["Ribas firmó.\nDijo «ya está»."]),
        ("Ribas <del>no</del> firmó <span hidden>nunca</span> ayer.", ["Ribas firmó ayer."]),
        ("<p>Ribas <s>no</s> firmó.</p><p>Llueve.</p>", ["Ribas firmó.", "Llueve."]),
        ("Llueve.\n\n~~~\n\nRibas **firmó**.", ["Llueve.", "Ribas firmó."]),
        ("Llueve.\n```\nRibas firmó.\n", ["Llueve.", "Ribas firmó."]),
        ("Llueve.\n\n~~~\n\nRibas firmó.\n\n~~~\n\nNieva.", ["Llueve.", "Ribas firmó.", "Nieva."]),
        ("Llueve.\n~~~\nx = 1\n~~~", ["Llueve."]),
        ("---\nMadrid: El juez firmó.\n---\nLlueve.", ["Madrid: El juez firmó.", "Llueve."]),
        ("Va[^1][^b].\n\n[^1]: Ibídem.\n[^b]: Según Soto.\n\n    Y Gil.", ["Va.", "Ibídem.", "Según Soto.", "Y Gil."]),
        ("".join("  " * n + f"- N{n}\n" for n in range(30)) + "\nFin.", [*(f"N{n}" for n in range(30)), "Fin."]),
    ],
)  # fmt: skip
def test_the_displayed_text_is_kept_whole(write, content, expected):
    assert read_documents(write("a.md", content))[0].text.split("\n\n") == expected


def test_excessive_nesting_is_refused(cli, write):
    assert "nested over" in convert_to_records(cli, write("a.md", ">" * 500 + " Llueve."), status=2)[1]
