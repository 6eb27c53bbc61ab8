"""Built trees and sample texts for the tests of Universal Dependencies output."""

from papeles import Layer, Sentence, Token
from papeles.io.common import WriterOptions
from papeles.io.registry import writer
from papeles.syntax.tags import read_eagles
from papeles.syntax.ud.conversion import convert_to_ud
from papeles.text.spacing import detokenize

TEXTS = [
    "La ministra Marta Ribas llegó al Tribunal Supremo el 25 de junio. Dijo que era inocente y quiso dárselo al juez.",
    "El jutge va decidir endur-se'n l'informe del Departament d'Educació. És molt llarg, però no el llegirà.",
    "The committee said that it would not publish the report before the end of the year.\n\n¿Qué pasó?  Nadie lo sabe…",
    "Jose\u0301 (@jose_m) escribio\u0301\u200b en https://a.example/x_y:\t«50 % más» | a_b # 3\n\n...\n\nAL MAR",
    "😀 El presi-\ndente del <i>Tribunal</i>&nbsp;Supremo[1] quiso dár\u00adselo a\u00a0Gil.\r\n"
    "👍🏽 Va fer-<b>ho</b>. ★",
]


def build_sentence(tree, language="es"):
    """Build a treebank sentence in AnCora's scheme. A token is `form/tag/head/relation`, with an optional `/lemma`."""
    rows = [[*word.split("/"), word.partition("/")[0].lower()] for word in tree.split()]
    text, spans = detokenize([row[0] for row in rows], 0)
    tokens = (
        Token(r[0], *span, r[4], *read_eagles(r[1]), int(r[2]), r[3]) for r, span in zip(rows, spans, strict=True)
    )
    return Sentence(text, 0, tuple(tokens), layers=Layer.ELLIPSIS, language=language)


def convert_sentence(sentence):
    [converted] = convert_to_ud([sentence])
    return converted


def write_conllu(documents, path, scheme=None):
    path.write_bytes(b"".join(writer("conllu", WriterOptions(scheme=scheme)).render_file(documents)))
    return path
