"""The XML parser for AnCora's trees and its lexicon. It rejects entity declarations."""

from xml.parsers import expat

from papeles.errors import FormatError


def create_xml_parser(source_name: str) -> expat.XMLParserType:
    def reject_entity(entity: str, *details: object) -> None:
        raise FormatError(
            f"{source_name}:{parser.CurrentLineNumber}: declares the entity {entity!r}; entities are never expanded"
        )

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = reject_entity
    return parser
