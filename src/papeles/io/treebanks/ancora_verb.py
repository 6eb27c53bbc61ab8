"""AnCora-Verb, the lexicon of the roles that each verb takes."""

from pathlib import Path
from xml.parsers import expat

from papeles.errors import FormatError
from papeles.io.treebanks.safe_xml import create_xml_parser
from papeles.systems.stack.lexicon import VerbLexicon, select_numbered_roles


def read_verb_lexicon(directory: Path) -> VerbLexicon:
    """Read every `LEMMA.lex.xml` file under `directory`."""
    entries = dict(map(_read_entry, sorted(directory.rglob("*.lex.xml"))))
    if not entries:
        raise FormatError(f"{directory}: no *.lex.xml files; expected the AnCora-Verb directory")
    return VerbLexicon(entries, complete=entries)


def _read_entry(path: Path) -> tuple[str, list[list[str]]]:
    lemmas: list[str] = [path.name.partition(".")[0]]
    frames: list[list[str]] = []

    def start_element(tag: str, attributes: dict[str, str]) -> None:
        if tag == "lexentry" and "lemma" in attributes:
            lemmas.append(attributes["lemma"])
        elif tag == "frame":
            frames.append([])
        elif tag == "argument" and frames:
            role = f"{attributes.get('argument')}-{attributes.get('thematicrole') or 'null'}"
            frames[-1] += select_numbered_roles([role])

    parser = create_xml_parser(str(path))
    parser.StartElementHandler = start_element
    try:
        parser.Parse(path.read_bytes(), True)
    except expat.ExpatError as error:
        raise FormatError(f"{path}:{error.lineno}: malformed XML ({expat.ErrorString(error.code)})") from error
    return lemmas[-1], frames
