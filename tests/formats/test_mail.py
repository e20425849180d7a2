from base64 import b64encode
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from asn1crypto import cms

from app.errors import UnreadableFile
from app.formats.legacy import find_libreoffice
from app.formats.mail import letter
from app.formats.members import members_of
from app.formats.registry import choose_format
from app.formats.source import Source
from tests.formats.results import kinds, read, text, texts
from tests.formats.samples.containers import picture
from tests.formats.samples.mails import (
    EightBit,
    as_bytes,
    attach,
    eml,
    mail,
    message,
    msg,
    packed_rtf,
    wrapped_in_rtf,
)

PNG = picture("Pump")
NAME = "朱镕基報告.txt"  # GBK has all of it, and GB 2312 does not
SIGNED = (
    b'Content-Type: multipart/signed; boundary=s; protocol="application/pkcs7-signature"\n\n'
    b"--s\nContent-Type: text/plain\n\nAgreed.\n"
    b"--s\nContent-Type: application/pkcs7-signature; name=smime.p7s\n\nxx\n--s--\n"
)
OPAQUE = cms.ContentInfo(
    {
        "content_type": "signed_data",
        "content": {
            **{"version": "v1", "digest_algorithms": [], "signer_infos": []},
            "encap_content_info": {"content_type": "data", "content": b"A: b\n\nAgreed."},
        },
    }
).dump()
ENVELOPED = cms.ContentInfo({"content_type": "enveloped_data"}).dump()


def members(name, data):
    return {member.path: member.data for member in members_of(Source(name, data))}


def word(data, charset="gb2312"):
    return b"=?%s?B?%s?=" % (charset.encode(), b64encode(data))


def with_part(headers, body=b"words"):
    opening = b"Subject: s\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee the file.\n"
    return opening + b"--b\n" + headers + b"\n\n" + body + b"\n--b--\n"


def smime(envelope):
    kind = b"Content-Type: application/pkcs7-mime; name=smime.p7m\n"
    return kind + b"Content-Transfer-Encoding: base64\n\n" + b64encode(envelope)


def test_the_headers_are_text_and_metadata_and_the_subject_is_the_title():
    reading = read("a.eml", b"Cc: Lee <LEE@example.com>\nMessage-ID: <1@example.com>\n" + eml())
    assert reading.title == "Pumps"
    assert texts(reading) == [
        *("Subject: Pumps", "From: Ann Lee <Ann@example.com>"),
        *("To: bo@example.com, 张伟 <wei@example.cn>", "Cc: Lee <LEE@example.com>"),
        *("Date: 2024-03-05 07:30 +0800", "Plain words."),
    ]
    assert reading.metadata == {
        **{"subject": "Pumps", "from": "ann@example.com", "from_name": "Ann Lee"},
        **{"to": ["bo@example.com", "wei@example.cn"], "cc": ["lee@example.com"]},
        **{"date": "2024-03-05", "sent_at": "2024-03-04T23:30:00Z", "message_id": "1@example.com"},
    }


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("gb2312", "gbk"), ("big5", "big5"), ("x-gbk", "gbk"), ("iso-8859-1", "utf-8"), ("", "gbk")],
)
def test_a_chinese_body_is_read_whatever_its_label_says(label, encoding):
    words = "請各部門在本週五之前提交年度預算報告，逾期不再受理。"
    data = f"Subject: s\nContent-Type: text/plain; charset={label}\n\n{words}".encode(encoding)
    assert texts(read("a.eml", data))[-1] == words


@pytest.mark.parametrize(
    "written",
    [
        word(NAME.encode("gbk")),
        word(NAME.encode("gbk")[:3]) + b"\n " + word(NAME.encode("gbk")[3:]),
        word(NAME.encode(), "UTF-8").replace(b"=?=", b"?="),
        NAME.encode("gbk"),
        NAME.encode(),
    ],
)
def test_a_chinese_subject_sender_and_file_name_are_decoded(written):
    headers = b'Content-Type: text/plain; charset=gb2312; name="%s"' % written
    data = b'From: "%s" <a@example.cn>\nSubject: %s\n' % (written, written) + with_part(headers)
    reading = read("a.eml", data)
    assert (reading.title, reading.metadata["from_name"]) == (NAME, NAME)
    assert members("a.eml", data) == {NAME: b"words"}


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        (b"filename*=gbk''%BA%CF%CD%AC.txt", "合同.txt"),
        (b"filename=a.txt; filename*0*=utf-8''%E5%90; filename*1*=%88%E5%90%8C.txt", "合同.txt"),
        (b'filename="%E5%90%88%E5%90%8C.txt"', "合同.txt"),
        (b'filename="100%25 sure.txt"', "100%25 sure.txt"),
        (b'filename="../../etc/notes.txt"', "notes.txt"),
        (b"size=5", "attachment.txt"),
    ],
)
def test_an_attachments_name_is_read_as_programs_write_it(parameters, name):
    data = with_part(b"Content-Disposition: attachment; " + parameters)
    assert [*members("a.eml", data)] == [name]


def test_html_is_read_in_place_of_plain_text_unless_it_is_empty():
    page = '<p>Now <s>48</s> 35</p><div class="footer">Ann, Sales</div>'
    assert texts(read("a.eml", eml(html=page)))[-2:] == ["Now ~~48~~ 35", "Ann, Sales"]
    assert texts(read("a.eml", eml(html="<style>p{}</style><p>&nbsp;</p>")))[-1] == "Plain words."


def test_a_space_after_a_header_and_a_terminals_colours_change_nothing():
    data = b"Subject: s\nContent-Transfer-Encoding: base64 \n\n" + b64encode(b"\x1b[32mPassed")
    assert texts(read("a.eml", data))[-1] == "Passed"


def test_flowed_lines_are_joined():
    kind = "Subject: s\nContent-Type: text/plain; charset=utf-8; format=flowed; delsp=yes\n\n"
    assert text(read("a.eml", f"{kind}> 总价为 12 \n> 00 元\n-- \nAnn")).endswith(
        "> 总价为 1200 元\n--\nAnn\n"
    )


def test_a_picture_in_the_text_is_a_figure_and_an_attached_one_is_a_member():
    sent = mail(html='<p>Look</p><img src="cid:a%40b">', pictures={"a@b": PNG})
    attach(sent, "photo.png", picture("Valve"), "image/png", disposition="inline")
    attach(sent, "scan.png", picture("Seal"), "image/png", cid="<unused>")
    reading = read("a.eml", as_bytes(sent))
    assert (kinds(reading)[-3:], len(reading.images)) == (["paragraph", "figure", "figure"], 2)
    assert [*members("a.eml", as_bytes(sent))] == ["scan.png"]


def test_an_attachment_that_cannot_be_read_is_named_and_the_mail_is_read():
    data = eml(files={"a.md": "one", "tool.exe": b"MZ\0\0", "cut.docx": b"PK\3\4", "no.zip": b""})
    reading = read("a.eml", data)
    assert "Attachments: a.md, tool.exe, cut.docx, no.zip" in texts(reading)
    assert [warning.message.split(":")[0] for warning in reading.warnings] == [
        "tool.exe was not read. Mulu cannot read .exe files.",
        "cut.docx was not read. cut.docx is not a valid .docx file",
        "no.zip was not read. no.zip is empty.",
    ]


def test_the_text_that_exchange_parts_from_a_mail_stays_in_it():
    data = with_part(b"Content-Type: text/html; name=ATT00001.htm", b"<p>Regards</p>")
    assert (texts(read("a.eml", data))[-1], members("a.eml", data)) == ("Regards", {})


@pytest.mark.parametrize("encoded", [False, True])
def test_a_forwarded_mail_is_a_member_named_by_its_subject(encoded):
    inner = eml("内部报价", {"q.md": "Twelve"}, subject="Re: 1/2 报价")
    headers = b"Content-Type: message/rfc822" + b"\nContent-Transfer-Encoding: base64" * encoded
    data = with_part(headers, b64encode(inner) if encoded else inner)
    ((name, forwarded),) = members("a.eml", data).items()
    assert name == "Re: 1-2 报价.eml"
    assert texts(read(name, forwarded))[-1] == "内部报价"
    assert members(name, forwarded) == {"q.md": b"Twelve"}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.eml", SIGNED),
        ("a.eml", smime(OPAQUE)),
        ("a.msg", msg({0x001A: "IPM.Note.SMIME.MultipartSigned"}, (), [{0x3701: SIGNED}])),
        ("a.msg", msg({0x001A: "IPM.Note.SMIME"}, (), [{0x3701: OPAQUE}])),
    ],
    ids=range(4),
)
def test_a_signed_mail_is_read_without_its_signature(name, data):
    reading = read(name, data)
    assert (texts(reading), reading.warnings) == (["Agreed."], ())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.eml", smime(ENVELOPED)),
        ("a.eml", b"Content-Type: multipart/encrypted; boundary=b\n\n--b\n\nx\n--b--"),
        ("a.eml", eml("-----BEGIN PGP MESSAGE-----\nhQEM")),
        ("a.msg", msg({0x001A: "IPM.Note.SMIME"}, (), [{0x3701: ENVELOPED}])),
        ("a.msg", msg({0x1000: "Protected"}, (), [{0x3707: "message.rpmsg", 0x3701: b"v\xe8"}])),
    ],
    ids=range(5),
)
def test_an_encrypted_mail_is_refused_as_such(name, data):
    with pytest.raises(UnreadableFile, match="encrypted mail") as caught:
        read(name, data)
    assert caught.value.code == "encrypted_file"


def test_a_mail_that_is_cut_off_says_so():
    reading = read("a.eml", eml(files={"a.md": "words " * 50})[:-100])
    assert [warning.code for warning in reading.warnings] == ["partly_read"]


def test_outlooks_people_and_time_are_read_without_exchanges_own_addresses():
    properties = {0x0037: "预算", 0x1000: "Body", 0x0039: datetime(2024, 3, 5, 1, tzinfo=UTC)}
    properties |= {0x0C1A: "Ann", 0x0C1F: "/O=FIRM/CN=ANN", 0x5D01: "ann@example.com"}
    recipients = [
        {0x3001: "Bo", 0x3003: "/O=FIRM/CN=BO", 0x39FE: "bo@example.com", 0x0C15: 1},
        {0x3001: "张伟", 0x3003: "/O=FIRM/CN=WEI", 0x0C15: 2},
    ]
    assert texts(read("a.msg", msg(properties, recipients))) == [
        *("Subject: 预算", "From: Ann <ann@example.com>", "To: Bo <bo@example.com>"),
        *("Cc: 张伟", "Date: 2024-03-05 01:00 +0000", "Body"),
    ]


def test_an_older_outlooks_strings_are_in_its_code_page():
    name = EightBit(NAME.encode("gbk") + b"\0")
    properties = {0x3FFD: 936, 0x3FDE: 936, 0x0037: name, 0x1013: "<p>正文</p>".encode("gbk")}
    data = msg(properties, (), [{0x3707: name, 0x3701: b"words"}])
    assert (read("a.msg", data).title, texts(read("a.msg", data))[-1]) == (NAME, "正文")
    assert members("a.msg", data) == {NAME: b"words"}


def test_html_is_taken_out_of_outlooks_rtf():
    rtf = wrapped_in_rtf("<p>压力 10<sup>6</sup> \\u-10179?\\u-8704?\\{a\\}</p>")
    data = msg({0x1000: "压力 106", 0x1009: packed_rtf(rtf, compressed=True)})
    assert texts(read("a.msg", data)) == ["压力 10^6 😀{a}"]


RTF = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset134 SimSun;}}\f1\'bc\'db\f0  {\strike 48}\par}"


@pytest.mark.skipif(not find_libreoffice(), reason="needs LibreOffice")
def test_a_body_that_was_written_as_rtf_keeps_its_marks():
    assert texts(read("a.msg", msg({0x1009: packed_rtf(RTF)}))) == ["价 ~~48~~"]


def test_without_libreoffice_such_a_body_gives_its_words_and_a_warning(monkeypatch):
    monkeypatch.setattr(letter.legacy, "find_libreoffice", lambda: None)
    reading = read("a.msg", msg({0x1009: packed_rtf(RTF)}))
    assert texts(reading) == ["价 48"]
    assert [warning.code for warning in reading.warnings] == ["partly_read"]


def test_a_message_within_a_message_becomes_a_mail_with_its_own_attachments():
    properties = {0x0037: "报价", 0x0C1A: 'Lee, "Ann"', 0x1013: b'<p>Hi</p><img src="cid:p">'}
    properties[0x0039] = datetime(2024, 3, 5, tzinfo=UTC)
    files = [{0x3707: "单价.md", 0x3701: b"Twelve"}, {0x3707: "p.png", 0x3701: PNG, 0x3712: "p"}]
    inner = message(properties, [{0x3001: "张伟", 0x39FE: "w@example.cn"}], files, is_embedded=True)
    data = msg({0x1000: "See below"}, (), [{0x3701: inner}, {0x3707: "on the drive.docx"}])
    forwarded = members("a.msg", data)["报价.eml"]
    reading = read("报价.eml", forwarded)
    assert texts(reading)[:-1] == [
        *("Subject: 报价", 'From: Lee, "Ann"', "To: 张伟 <w@example.cn>"),
        *("Date: 2024-03-05 00:00 +0000", "Attachments: 单价.md", "Hi"),
    ]
    assert (len(reading.images), members("a.eml", forwarded)) == (1, {"单价.md": b"Twelve"})
    assert members("a.msg", data)["报价.eml"] == forwarded
    assert "only links to it" in read("a.msg", data).warnings[0].message


def test_an_outlook_item_that_is_no_mail_says_that_its_fields_are_not_read():
    reading = read("a.msg", msg({0x001A: "IPM.Appointment", 0x1000: "Agenda"}))
    assert "IPM.Appointment" in reading.warnings[0].message


def test_a_saved_page_is_styled_by_the_sheets_that_it_holds():
    page = EmailMessage()
    page.set_content('<link rel=stylesheet href="cid:s"><p class=was>48</p>', subtype="html")
    page.add_related(".was{text-decoration:line-through}", subtype="css", cid="<s>")
    assert texts(read("a.mht", page.as_bytes())) == ["~~48~~"]


def test_a_typed_memo_that_says_when_it_was_received_stays_text():
    memo = b"From: Ann\nTo: Bob\nReceived: 3 March\nStatus: approved\n\nOrder the pumps."
    assert choose_format(Source("memo.txt", memo)).name != "eml"
