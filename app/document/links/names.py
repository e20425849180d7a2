"""The names by which one text cites another."""

import re
from collections.abc import Iterator, Sequence

from app.document.blocks import Kind
from app.document.canonical import Canonical
from app.document.folding import HAN, fold
from app.document.numbering import parse_label
from app.document.titles import MAX_CAPTION, MAX_CAPTION_LINES

CHINESE_KINDS = (
    "法典|办法|法|条例|條例|规定|規定|解释|细则|规则|公约|通则|总则|决定|意见|通知|规范|规程|标准|准则|章程"
    "|合同|协议书?|制度|手册|指南|指引|须知"
)
"""A pattern for the words that end the name of a text."""
ENGLISH_KINDS = (
    "Act|Code|Regulations?|Directive|Convention|Treaty|Ordinance|Law|Rules|Constitution|Agreement"
    "|Contract|Lease|Indenture|Policy|Handbook|Manual|Guide|Guidelines|Specification|Standard|Bylaws"
    "|Guidance"
)
FILINGS = "Report|Statement|Prospectus"
"""Words that end a name where a part of it is cited, but are too common to mark one alone."""

_SUFFIX = re.compile(
    r"\.(?:pdf|docx?|docm|rtf|odt|wps|md|markdown|txt|html?|mhtml?|xlsx?|csv|pptx?)$"
)
# What differs between two ways to name one text: its country, its article, and its edition.
_NOISE = re.compile(
    r"""中华人民共和国|^\W*the\s
      | \((?:[^()]{0,12}(?:修正|修订|修改|版)本?|试行|暂行|\d{4}年?)\)
      | [-_\s]+(?:19|20)\d{6}$
      | (?:(?<=\bact)|(?<=\bcode)),?\s(?:of\s)?\d{4}\b""",
    re.VERBOSE,
)
_STRAY_SPACE = re.compile(rf"(?<=[{HAN}])\s+(?=[{HAN}])")
_ISSUER = re.compile("^[^关]{2,20}(?=关于)")
_ENDS_AS_NAME = re.compile(
    rf"(?:{CHINESE_KINDS}|\b(?i:{ENGLISH_KINDS})(?:,? (?:of )?\d{{4}})?)"
    r"\s*(?:[(（][^()（）]*[)）])?$"
)
_NO_NAME = re.compile(r"目\s*录|(?:table of )?contents|introduction|前\s*言|abstract", re.I)


def name_key(name: str) -> str:
    """Return what all spellings of a name share: 劳动合同法 for 《中华人民共和国劳动合同法》."""
    folded = _SUFFIX.sub("", _STRAY_SPACE.sub("", fold(name).strip()))
    key = "".join(filter(str.isalnum, _NOISE.sub("", folded.strip("《》"))))
    return key or "".join(filter(str.isalnum, folded))


def own_names(canonical: Canonical, names: Sequence[str]) -> tuple[str, ...]:
    """Return the keys of a document's given names, and of the title in its first lines.

    最高人民法院关于……的解释 is cited without its issuer too.
    """
    keys = [name_key(name) for name in (*names, *_titles(canonical))]
    keys += [_ISSUER.sub("", key) for key in keys]
    return tuple(key for key in dict.fromkeys(keys) if key and not key.isdecimal())


def _titles(canonical: Canonical) -> Iterator[str]:
    """Yield the first line if it may be a title, and else a line near it that ends as names do."""
    for number, block in enumerate(canonical.blocks[:MAX_CAPTION_LINES]):
        if block.kind not in (Kind.HEADING, Kind.PARAGRAPH):
            continue
        line = block.title or canonical.text[block.start : block.end].strip("*")
        if parse_label(line) or _NO_NAME.fullmatch(line) or len(line) > MAX_CAPTION:
            return
        if line.endswith(tuple("。；：.;:")):
            return
        if _ENDS_AS_NAME.search(line) and not line.startswith(("(", "（")):
            yield line
            return
        if number == 0:
            yield line
