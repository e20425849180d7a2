"""Write out an EQ field, Word's older way to set fractions, roots, indices and circled signs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.document.spans import Mark, Span, characters, joined, spans_of, stripped
from app.document.writer import as_shown

_Spans = Sequence[Span]

# A switch comes with its options, as in \b\lc\{\rc\}( and \s\up 6(. Else a backslash escapes.
_TOKEN = re.compile(
    r"\\(?P<switch>[abdfilorsx])"
    r"(?P<options>(?:\s{0,9}\\(?:(?:[lrbfv]c)\s?\\.|[a-z]{2}\s?-?\d{0,4})){0,9})\s{0,9}\("
    r'|\\\*\s*(?:"[^"]*"|\w+)|\\(?P<escaped>.)|(?P<plain>.)',
    re.IGNORECASE | re.DOTALL,
)
_OPTION = re.compile(r"\\([a-z]{2})\s?(?:(?<=[lrbfv]c)\s?\\(.)|(-?\d*))", re.IGNORECASE)
_ONE_TERM = re.compile(r"[-−]?(?:[\d.]+|[^\W\d_][^\Wa-zA-Z]?|√[\d.]+|[\u4e00-\u9fff]+)|\([^()]*\)")
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ENCLOSURES = {"○": "\u20dd", "◯": "\u20dd", "□": "\u20de", "◇": "\u20df", "△": "\u20e4"}
_CIRCLED = {
    unicodedata.normalize("NFKC", sign): sign
    for first, last in ("①⑳", "Ⓐ⓪", "㉑㉟", "㊀㊿")
    for sign in map(chr, range(ord(first), ord(last) + 1))
}
_STRUCK_THROUGH = {"=": "≠", "∈": "∉", "⊂": "⊄", "≡": "≢"}
_MAX_DEPTH = 40


def as_code(text: str, script: Mark | None) -> str:
    """Spell a raised or lowered piece of an EQ field's code as the switch that does the same."""
    if script is None or re.search(r"[\\(),;]", text):
        return text
    return f"\\s\\{'up' if script is Mark.RAISED else 'do'}({text})"


def equation_spans(code: str) -> _Spans:
    """Return what the code after "EQ" shows, on one line: 1/2, √(a+b), ①."""
    (whole,) = _arguments(_TOKEN.finditer(code), 0)
    return stripped(whole)


def _arguments(tokens: Iterator[re.Match[str]], depth: int) -> list[list[Span]]:
    """Read up to the bracket that closes a switch. Commas or semicolons part its arguments."""
    arguments: list[list[Span]] = [[]]
    brackets, after_fraction = 0, False
    for token in tokens:
        current, plain = arguments[-1], token["plain"] or ""
        if depth and not brackets and plain == ")":
            break
        if depth and not brackets and plain in (",", ";"):
            arguments.append([])
            continue
        brackets += (plain == "(") - (plain == ")")
        switch = (token["switch"] or "").lower()
        if switch and depth < _MAX_DEPTH:
            options = {n.lower(): s or number for n, s, number in _OPTION.findall(token["options"])}
            shown = _applied(switch, options, list(map(stripped, _arguments(tokens, depth + 1))))
        else:
            shown = [Span(plain or token["escaped"] or "")]
        # 3 and 1/2 must not run together as 31/2, nor 1/2 and x as 1/2x.
        meet = (current[-1].text[-1:] if current else "", characters(shown)[:1])
        if (switch == "f" or after_fraction) and all(map(str.isalnum, meet)):
            current.append(Span(" "))
        current.extend(shown)
        after_fraction = switch == "f"
    return arguments


def _applied(switch: str, options: dict[str, str], parts: list[_Spans]) -> _Spans:
    match switch, parts:
        case "f", [above, below]:
            return [*_grouped(above), Span("/"), *_grouped(below)]
        case "r", [*degree, radicand]:
            index = _marked(degree[0], Mark.RAISED) if degree else ()
            return [*index, Span("√"), *_grouped(radicand)]
        case "s", [above, below]:
            return [*_marked(below, Mark.LOWERED), *_marked(above, Mark.RAISED)]
        case "s", [part] if options.keys() & {"up", "do"} or not options:
            is_lowered = ("do" in options) != options.get("do", options.get("up", "")).startswith(
                "-"
            )
            is_level = "0" in (options.get("up"), options.get("do"))
            return part if is_level else _marked(part, Mark.LOWERED if is_lowered else Mark.RAISED)
        case "i", [below, above, operand]:
            sign = options.get("fc") or options.get("vc") or "∫"
            sign = "∑" if "su" in options else "∏" if "pr" in options else sign
            limits = [*_marked(below, Mark.LOWERED), *_marked(above, Mark.RAISED)]
            return [Span(sign), *limits, Span(" "), *operand]
        case "b", _:
            both = options.get("bc", "" if options.keys() & {"lc", "rc"} else "(")
            left, right = options.get("lc", both), options.get("rc", _CLOSING.get(both, both))
            return [Span(left.strip()), *_listed(parts, ", "), Span(right.strip())]
        case "x", [part] if options.keys() == {"to"}:
            return [replace(span, text=re.sub(r"(\S)", "\\1\u0305", span.text)) for span in part]
        case "o", _:
            is_flush = bool(options.keys() & {"al", "ar"})
            return _overstruck([part for part in parts if part], is_flush)
    return _listed(parts, ", ")


def _overstruck(parts: list[_Spans], is_flush: bool) -> _Spans:
    """Return signs that are printed over each other: circled, struck through, or with a guide."""
    if len(parts) == 2:
        for first, second in (parts, parts[::-1]):
            over, under = characters(first), characters(second)
            if over in _ENCLOSURES:
                circled = _CIRCLED.get(under) if over in "○◯" else None
                fits = len(under) == 1
                return [Span(circled or (under + _ENCLOSURES[over] if fits else f"({under})"))]
            if over == "/":
                return [Span(_STRUCK_THROUGH.get(under, under + "\u0338"))]
        guide, base = parts
        is_above = all(Mark.RAISED in span.marks for span in guide)
        if is_above and all(Mark.LOWERED in span.marks for span in base):
            # Indices are set flush with their letter. Otherwise it is a phrase on two lines.
            return [*base, *guide] if is_flush else [Span(characters([*guide, *base]))]
        if is_above and not any(span.marks for span in base):
            is_guide = any(map(str.isalpha, characters(guide))) and not characters(base).isascii()
            return base if is_guide else [*base, *guide]
    return _listed(parts, "")


def _grouped(part: _Spans) -> _Spans:
    return part if _ONE_TERM.fullmatch(as_shown(part)) else [Span("("), *part, Span(")")]


def _marked(part: _Spans, mark: Mark) -> _Spans:
    return [replace(span, marks=span.marks or frozenset({mark})) for span in part]


def _listed(parts: Sequence[_Spans], separator: str) -> _Spans:
    return spans_of(joined(filter(None, parts), separator))
