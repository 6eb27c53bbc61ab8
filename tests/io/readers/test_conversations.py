"""Mail, WhatsApp exports and subtitles."""

import datetime
import gzip
from email.message import EmailMessage

import pytest
from sample_files import convert_to_records, read_documents

PAID = "Ayer pagué 5.000 euros a Luis Paz."
DAY = datetime.date(2026, 3, 5)


def summarize(path, **options):
    return [(document.speaker, document.date, document.text) for document in read_documents(path, **options)]


def build_message(body=PAID, subject="Pago", sender="Ana Gil <ana@example.org>", **content_options):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "luis@example.org", subject
    message["Date"] = "Thu, 05 Mar 2026 23:30:00 -0600"
    message.set_content(body, **content_options)
    return message


@pytest.mark.parametrize("name", ["a.eml", "a.txt", "a"])
@pytest.mark.parametrize(
    ("cte", "charset"), [("quoted-printable", "iso-8859-15"), ("base64", "utf-8"), ("8bit", "windows-1252")]
)
def test_a_message_has_its_sender_and_local_date(write, name, cte, charset):
    [document] = read_documents(
        write(name, bytes(build_message(f"{PAID} 5 €", "Adjudicación", cte=cte, charset=charset)))
    )
    assert (document.speaker, document.date, document.text) == ("Ana Gil", DAY, f"{PAID} 5 €")
    assert document.meta == {"title": "Adjudicación", "from": "Ana Gil <ana@example.org>", "to": "luis@example.org"}


@pytest.mark.parametrize(
    ("sender", "expected"),
    [
        ("Núria Peña <n@example.org>", "Núria Peña"),
        ('"Gil Soto, Ana" <a@example.org>', "Ana Gil Soto"),
        ('"Obras, S.L." <a@example.org>', "Obras, S.L."),
        ("a@example.org", "a@example.org"),
        ("<a@example.org>", "a@example.org"),
    ],
)
def test_sender_names(write, sender, expected):
    assert read_documents(write("a.eml", bytes(build_message(sender=sender))))[0].speaker == expected


@pytest.mark.parametrize(
    "quotation",
    [
        "El mié, 4 mar 2026 a las 9:15, Luis Paz (<luis@example.org>)\nescribió:\n\n> Yo no cobré.\n>> Nada.",
        "On Wed, Mar 4, 2026 at 9:15 AM Luis Paz <luis@example.org> wrote:\n> Yo no cobré.",
        "El 4/3/26 a les 9:15, Luis Paz ha escrit:\n> Yo no cobré.",
        "Missatge de Luis Paz <luis@example.org> del dia dc., 4 de març\n2026 a les 9:15:\n\n> Yo no cobré.",
        "Luis Paz escribió:\n> Yo no cobré.",
        "El 4 mar 2026, a las 9:15, Luis Paz <luis@example.org> escribió:\n\nYo no cobré.",
        "-----Mensaje original-----\nDe: Luis Paz\nEnviado el: miércoles, 4 de marzo de 2026 9:15\nPara: Ana\n\nYo no.",
        "________________\nFrom: Luis Paz <luis@example.org>\nSent: March 4, 2026\nTo: Ana\nSubject: Pago\n\nYo no.",
        "-- \nAna Gil\nAlcaldía",
    ],
)
def test_quoted_replies_and_signatures_are_left_out(write, quotation):
    assert read_documents(write("a.eml", bytes(build_message(f"{PAID}\n\n{quotation}", "Re: Pago"))))[0].text == PAID


def test_inline_answers_and_prose_that_resembles_an_attribution_are_kept(write):
    prose = "El 4 de marzo a las 9:15, el juez escribió:\nQue declare el testigo."
    body = f"> ¿Pagaste?\nSí, pagué.\n> ¿Cuándo?\nAyer.\n\n{prose}"
    assert read_documents(write("a.eml", bytes(build_message(body))))[0].text == f"Sí, pagué.\n\nAyer.\n\n{prose}"


def test_a_memo_is_not_a_quoted_thread(write):
    memo = f"De: Alcaldía\nPara: Intervención\nAsunto: Pago\n\n{PAID}"
    assert read_documents(write("a.eml", bytes(build_message(memo))))[0].text == memo


def test_an_html_message(write):
    body = (
        f"<style>p {{}}</style><span style='display:none'>Vista previa</span><div>{PAID}</div>"
        "<blockquote>Cita propia.</blockquote><div>El 4 mar 2026 a las 9:15, Luis Paz escribió:</div>"
        "<blockquote class='gmail_quote'><p>Yo no cobré.</p></blockquote>"
    )
    assert (
        read_documents(write("a.eml", bytes(build_message(body, subtype="html"))))[0].text == f"{PAID}\n\nCita propia."
    )


def test_flowed_lines_are_joined(write):
    message = build_message("Ayer pagué a \nLuis \nPaz.\nAdiós.", params={"format": "flowed"})
    assert read_documents(write("a.eml", bytes(message)))[0].text == "Ayer pagué a Luis Paz.\nAdiós."


@pytest.mark.parametrize(
    "forwarded",
    [
        "---------- Forwarded message ---------\nDe: Luis Paz <l@example.org>\nDate: mié, 4 mar 2026 a las 9:15\n"
        "Subject: Pago\nTo: <a@example.org>\n\nYo no cobré.",
        "De: Luis Paz [mailto:l@example.org]\nEnviado el: miércoles, 4 de marzo de 2026 9:15\n"
        "Para: Ana\n\nYo no cobré.",
        "Inicio del mensaje reenviado:\n\n> De: Luis Paz <l@example.org>\n> Fecha: 4 de marzo de 2026, 9:15:00 CET\n"
        "> Para: Ana\n>\n> Yo no cobré.",
    ],
)
def test_a_forwarded_message_has_its_own_sender_and_date(write, forwarded):
    assert summarize(write("a.eml", bytes(build_message(f"Mira esto.\n\n{forwarded}", "RV: Pago")))) == [
        ("Ana Gil", DAY, "Mira esto."),
        ("Luis Paz", datetime.date(2026, 3, 4), "Yo no cobré."),
    ]


def test_alternatives_are_read_once_and_attachments_are_named(cli, write):
    message = build_message()
    message.add_alternative(f"<p>{PAID}</p>", subtype="html")
    message.add_attachment(b"%PDF-", maintype="application", subtype="pdf", filename="factura.pdf")
    message.add_attachment(build_message("Cobré.", sender="Luis Paz <l@example.org>"))
    documents, stderr = convert_to_records(cli, write("a.eml", bytes(message)))
    assert [(d["speaker"], d["text"]) for d in documents] == [("Ana Gil", PAID), ("Luis Paz", "Cobré.")]
    assert "'factura.pdf'" in stderr and documents[0]["id"] != documents[1]["id"]


@pytest.mark.parametrize("name", ["a.mbox", "Inbox", "a.mbox.gz"])
def test_an_mbox_archive_with_a_bad_message(cli, write, name):
    messages = [
        bytes(build_message()),
        b"sin cabeceras\n",
        bytes(build_message(">From Madrid.", sender="l@example.org")),
    ]
    content = b"".join(b"From - Thu Mar  5 10:02:00 2026\n" + message + b"\n" for message in messages)
    documents, stderr = convert_to_records(
        cli, write(name, gzip.compress(content) if ".gz" in name else content), status=1
    )
    assert [(d["speaker"], d["text"]) for d in documents] == [("Ana Gil", PAID), ("l@example.org", "From Madrid.")]
    assert f"{name}:2: not a mail message" in stderr and documents[1]["id"].endswith(":3")


@pytest.mark.parametrize(
    "timestamp",
    [
        "05/03/26, 10:02 - ",
        "5/3/2026 10:02 a.\xa0m. - ",
        "5/3/26, 10:02\u202fp.\u202fm. - ",
        "3/5/26, 10:02\u202fAM - ",
        "05.03.26, 10:02 - ",
        "2026-03-05, 10:02 - ",
        "[5/3/26, 10:02:33] ",
        "\u200e[05/03/2026 10:02:33] ",
        "[3/5/26, 10:02:33 PM] ",
    ],
)
def test_whatsapp_timestamps(write, timestamp):
    assert summarize(write("chat.txt", f"{timestamp}Ana Gil: {PAID}\r\n")) == [("Ana Gil", DAY, PAID)]


def test_an_android_chat(write):
    chat = """\
4/3/26, 9:00 - Los mensajes y las llamadas están cifrados de extremo a extremo.
4/3/26, 9:01 - Ana Gil cambió el asunto de "Pleno" a "Pleno: marzo"
4/3/26, 9:02 - Ana Gil: <Multimedia omitido>
4/3/26, 9:03 - Luis Paz: Se eliminó este mensaje.
4/3/26, 9:04 - Luis Paz: <Mitjans omesos>
5/3/26, 10:02 - Ana Gil: Lista: dos cosas.

Pagué ayer. <Se editó este mensaje.>
5/3/26, 10:03 - +34 600 00 00 00: IMG-1.jpg (archivo adjunto)
La factura.
"""
    assert summarize(write("chat.txt", chat)) == [
        ("Ana Gil", DAY, "Lista: dos cosas.\n\nPagué ayer."),
        ("+34 600 00 00 00", DAY, "La factura."),
    ]


def test_an_ios_chat(write):
    chat = """\
[5/3/26, 9:00:00] Pleno: \u200eEls missatges i les trucades estan xifrats d'extrem a extrem.
\u200e[5/3/26, 9:01:00] Ana Gil: \u200eimatge omesa
\u200e[5/3/26, 9:02:00] Ana Gil: La factura \u200eimagen omitida
[5/3/26, 9:03:00] ~\u202fNúria: Ho va dir @\u2068Luis Paz\u2069:
4/3/26, 9:00 - Luis Paz: Sí
"""
    assert summarize(write("_chat.txt", chat)) == [
        ("Ana Gil", DAY, "La factura"),
        ("Núria", DAY, "Ho va dir @Luis Paz:\n4/3/26, 9:00 - Luis Paz: Sí"),
    ]


def test_the_whole_chat_decides_the_date_order(cli, write):
    documents, stderr = convert_to_records(
        cli, write("chat.txt", "3/5/26, 10:02 - Ana: Sí\n3/25/26, 10:02 - Ana: No\n")
    )
    assert [document["date"] for document in documents] == ["2026-03-05", "2026-03-25"] and "first" not in stderr
    assert "are read day first" in convert_to_records(cli, write("chat.txt", "3/5/26, 10:02 - Ana: Sí\n"))[1]


def test_a_timeline_is_not_a_chat(write):
    text = "05/03/26, 10:02 - La policía registra la sede.\n05/03/26, 11:00 - El juez cita al alcalde.\n"
    assert summarize(write("a.txt", text)) == [(None, None, text)]


def build_srt(*cues):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{cue}\n\n" for n, cue in enumerate(cues, 1))


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["Ella firmó\n<i>ayer</i> con", "{\\an8}Luis Paz en", "2019"], "Ella firmó ayer con Luis Paz en 2019"),
        (["La alcaldesa firmó...", "[música]", "...el contrato."], "La alcaldesa firmó el contrato."),
        (["- ¿Cobró?\n- No, y no", "lo pedí."], "—¿Cobró?\n\n—No, y no lo pedí."),
        (["Ana Gil: Ayer pagué", "Ana Gil: a Luis.", "JUEZ: ¿Sí?"], "Ana Gil: Ayer pagué a Luis.\n\nJUEZ: ¿Sí?"),
        (["No.", "No."], "No. No."),
    ],
)  # fmt: skip
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_subrip_cues_are_joined(write, cues, expected, newline):
    assert summarize(write("a.srt", build_srt(*cues).replace("\n", newline), "cp1252")) == [(None, None, expected)]


def test_webvtt_voices(write):
    content = """WEBVTT - Pleno

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.000 align:start
<v.loud Ana Gil>Ayer pagué 5.000

NOTE Revisar este nombre

b2/1-0
00:02.000 --> 00:03.000
<v Ana Gil>euros a Paz &amp; Hijos.</v> <v Luis Paz>Yo no
cobré.</v>
"""
    assert (
        read_documents(write("a.vtt", content))[0].text
        == "Ana Gil: Ayer pagué 5.000 euros a Paz & Hijos.\n\nLuis Paz: Yo no cobré."
    )


def test_scrolling_captions_are_read_once(write):
    content = (
        "WEBVTT\nKind: captions\n\n"
        "00:00:01.000 --> 00:00:02.000\n \nla<00:00:01.500><c> alcaldesa</c>\n\n"
        "00:00:02.000 --> 00:00:02.010\nla alcaldesa\n \n\n"
        "00:00:02.010 --> 00:00:04.000\nla alcaldesa\nfirmó<00:00:03.000><c> ayer</c>\n"
    )
    assert read_documents(write("a.vtt", content))[0].text == "la alcaldesa firmó ayer"


def test_a_subtitle_file_with_no_cues_is_refused(cli, write):
    assert "no subtitles" in convert_to_records(cli, write("a.srt", PAID), status=2)[1]
