"""Find the names of texts in English, by their capitals and by the word that they end in."""

import re
from collections.abc import Iterator

from app.document.links.keys import OWN, SAME, Cited, step
from app.document.links.names import ENGLISH_KINDS, FILINGS
from app.document.links.scanning import Scanner

_REACH = 100  # characters
_WORD = r"(?:U\.S\.|[A-Z][A-Za-z\d&’'-]{0,30})"
_WORDS = rf"{_WORD}(?: (?:(?:and|of|on|for|to|the) ){{0,2}}{_WORD}){{0,9}}"
_YEAR = r"(?:,? (?:of )?(?:1[89]|20)\d\d\b)?"
_NUMBERED = (
    r"(?:Regulation|Directive) (?:\(E[UC]\) )?(?:No\.? )?\d{1,4}/\d{1,4}(?:/E[A-Z]{1,2})?"
    r"|Regulation [A-Z]{1,2}(?:-[A-Z])?\b|Form (?:\d{1,2}-[A-Z]|[A-Z]{1,3}(?:-\d)?)\b"
    r"|(?:NIST )?SP ?\d{3}[-‑]\d{1,3}[A-Z]?"
    r"|(?:RFC|ISO(?:/IEC)?|IEC|IEEE|FIPS|ASC|IFRS|IAS) ?\d{1,5}(?:-\d{1,2})?"
    r"|\d{1,2} (?:USC|CFR|(?:[A-Z][a-z]{0,4}\. ?){1,3}[A-Z]\.)"
)
_SHORT = r"(?!(?:AND|OR|OF|THE|TO|IN|SEE|NOT|ARE|IS|FOR|[IVX]+)\b)[A-Z]{3,6}\b"  # GDPR
_AFTER = re.compile(
    rf"""(?:[ ]\([A-Z][^()\n]{{2,60}}\))?(?:
        [ ](?P<own>here(?:of|to|in)|(?:of|to|in)[ ]this[ ](?:{_WORD}|[a-z]+))\b
      | [ ](?P<same>there(?:of|to)|of[ ](?:that|said|such|the[ ]same)[ ](?i:{ENGLISH_KINDS}))\b
      | ,?[ ](?P<word>of|OF|under|to|in)[ ](?P<the>(?:the|THE|our|its)[ ])?
        (?P<name>(?-x:{_NUMBERED}|(?:\d{{4}} )?{_WORDS}{_YEAR}))
      | [ ](?P<short>{_SHORT})(?![ ][A-Z]{{2}}|[-/\d_])
    )""",
    re.VERBOSE,
)
_UP_TO_KIND = re.compile(
    rf".*?\b(?i:{ENGLISH_KINDS}|{FILINGS})\b(?! [A-Z])(?: of [A-Z]\w+)?{_YEAR}"
)
_LAST_WORD = rf"\b(?:{ENGLISH_KINDS})\b{_YEAR}"
_KIND = Scanner("".join({kind[0] for kind in ENGLISH_KINDS.split("|")}), _LAST_WORD)
_CAPITALS_BEFORE = re.compile(rf"(?<![\w’'-])(?:{_WORD} (?:(?:and|of|on) )?){{1,8}}$")
_BEFORE = re.compile(rf"(?:(?P<sure>{_NUMBERED}|\b{_SHORT})|{_LAST_WORD}),? $")
# A sentence's first word has a capital too.
_LEAD_IN = re.compile(
    r"(?:.* )?(?:The|This|That|These|Our|Its|Your|An?|Any|Each|See|Under|In|Per|If|For|As|By|What"
    r"|Does|Is|Explain|Compare|Summari[sz]e|Quote|Show|Read|Also|And|But|Both|While|When|With"
    r"|Act and) "
)
_CUE = re.compile(
    r"(?:\b(?:[Ss]ee|[Uu]nder|in|to|of|with|by|per|[Cc]onsult|[Rr]ead) (?:the|our|your) )$"
)
_STATUTE = re.compile(r"Act\b|Convention|Directive|Ordinance|Treaty")
_GOES_ON = re.compile(r" (?:of )?[A-Z][a-z]")
_OWNER = re.compile(r"[A-Z]{2,}[’']s ")  # NIST's Guidance
_IN_CODE = Scanner(
    "0-9", r"(?<![\d.])(\d{1,2} (?:U\.S\.C\.|C\.F\.R\.|CFR)) (\d+[a-z]?(?:[-.]\d+[a-z]?)*)"
)
_SURE = re.compile(_NUMBERED)
_BY_NUMBER = re.compile(r"(?:Regulation|Directive) (?:\(E[UC]\) |No\.? |\d|[A-Z]{1,2}\b)")
# The notes are part of the statements that they are "to", and those are part of the report.
_OWN_PART = re.compile(r"(?i)(?:the )?(?:notes\b|.*financial statements)")


def name_after(text: str, start: int, *, takes_initials: bool) -> tuple[int, str] | None:
    """Return the end and the name of the text that is named just after a citation."""
    if not (match := _AFTER.match(text, start)):
        return None
    if match["own"] or match["same"]:
        return match.end(), OWN if match["own"] else SAME
    if match["short"]:
        return (match.end(), match["short"]) if takes_initials else None
    name = match["name"]
    if _OWN_PART.match(name):
        return None
    if not _SURE.match(name):
        whole = _UP_TO_KIND.match(name)
        is_owned = match["word"].lower() == "of" and (match["the"] or re.match(_SHORT, name))
        if not whole and not is_owned:
            return None
        name = whole[0] if whole else name
    return match.start("name") + len(name), name


def name_before(text: str, end: int) -> tuple[int, str] | None:
    """Return the start and the name of the text that is named just before a citation."""
    if not (match := _BEFORE.search(text, max(end - _REACH // 3, 0), end)):
        return None
    if match["sure"]:
        return match.start(), match["sure"]
    start = _name_start(text, match.start())
    return start, text[start:end].rstrip(", ")


def titles(text: str) -> Iterator[Cited]:
    """Yield the texts that are named whole: any Act, and a manual or the like after "see the".

    "15 U.S.C. 78c" is among them, as a section that no word introduces.
    """
    for code in (
        _IN_CODE.finditer(text) if "U.S.C." in text or "CFR" in text or "C.F.R." in text else ()
    ):
        yield Cited(*code.span(), (step("section", code[2]),), code[1])
    for kind in _KIND.finditer(text):
        if _BY_NUMBER.match(text, kind.start()):
            if numbered := _SURE.match(text, kind.start()):
                yield Cited(*numbered.span(), (), numbered[0])
        elif (start := _name_start(text, kind.start())) < kind.start():
            is_cut = _GOES_ON.match(text, kind.end())
            is_cued = _CUE.search(text, max(start - _REACH // 4, 0), start)
            is_owned = _OWNER.match(text, start, kind.end())
            if not is_cut and (is_cued or is_owned or _STATUTE.match(kind[0])):
                yield Cited(start, kind.end(), (), text[start : kind.end()])


def _name_start(text: str, end: int) -> int:
    """Return where the words with capitals that stand before an offset start."""
    if not (words := _CAPITALS_BEFORE.search(text, max(end - _REACH, 0), end)):
        return end
    lead_in = _LEAD_IN.match(words[0])
    return words.start() + (lead_in.end() if lead_in else 0)
