"""Write an Office equation (OMML) as LaTeX. Symbols stay the Unicode characters that they are."""

import re
from collections.abc import Callable

from app.formats.ooxml.markup import Element, M, W, attribute, is_true, local_name

_ESCAPES = str.maketrans({c: f"\\{c}" for c in "{}%#$_"} | {"\\": "\\backslash ", "\u200b": ""})
_OPERATORS = {"∑": "sum", "∏": "prod", "∫": "int", "∬": "iint", "∭": "iiint", "∮": "oint"}
_ACCENTS = {
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0305": "bar",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u20d7": "vec",
}
_FUNCTION = re.compile("(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|exp|ln|lg|log|lim|max|min|det")
_SINGLE_BASE = re.compile(r"^\{(\w)\}")  # x^{2} needs no braces around the x
# Structures that are a fixed arrangement of their named arguments.
_TEMPLATES = {
    "f": r"\frac{<num>}{<den>}",
    "sSub": "{<e>}_{<sub>}",
    "sSup": "{<e>}^{<sup>}",
    "sSubSup": "{<e>}_{<sub>}^{<sup>}",
    "sPre": "{}_{<sub>}^{<sup>}<e>",
    "limLow": r"\underset{<lim>}{<e>}",
    "limUpp": r"\overset{<lim>}{<e>}",
    "borderBox": r"\boxed{<e>}",
    "func": "<fName>{<e>}",
}


def equation(element: Element) -> str:
    """Write an ``oMath`` as ``$...$``, or each equation of an ``oMathPara`` as ``$$...$$``."""
    fence = "$$" if local_name(element) == "oMathPara" else "$"
    sources = (_latex(one).strip() for one in element.iter(M + "oMath"))
    return "\n".join(f"{fence}{source}{fence}" for source in sources if source)


def _latex(element: Element | None) -> str:
    if element is None or element.tag in (W + "del", W + "moveFrom"):
        return ""
    name = local_name(element)
    if name == "t":
        text = element.text or ""
        return f"\\{text} " if _FUNCTION.fullmatch(text) else text.translate(_ESCAPES)
    if name in _TEMPLATES:
        filled = re.sub(r"<(\w+)>", lambda slot: _argument(element, slot[1]), _TEMPLATES[name])
        return _SINGLE_BASE.sub(r"\1", filled)
    if name in _WRITERS:
        return _WRITERS[name](element)
    return "".join(map(_latex, element))


def _argument(element: Element, name: str) -> str:
    return _latex(element.find(M + name))


def _setting(element: Element, name: str, default: str) -> str:
    value = attribute(element, f"{element.tag}Pr/{M}{name}", M + "val")
    return default if value is None else value


def _root(element: Element) -> str:
    degree = "" if is_true(_setting(element, "degHide", "")) else _argument(element, "deg")
    return f"\\sqrt{f'[{degree}]' if degree else ''}{{{_argument(element, 'e')}}}"


def _big_operator(element: Element) -> str:
    sign = _setting(element, "chr", "∫")
    limits = (("_", _argument(element, "sub")), ("^", _argument(element, "sup")))
    scripts = "".join(f"{mark}{{{limit}}}" for mark, limit in limits if limit)
    operator = f"\\{_OPERATORS[sign]}" if sign in _OPERATORS else sign
    return f"{operator}{scripts} {_argument(element, 'e')}"


def _brackets(element: Element) -> str:
    inside = _setting(element, "sepChr", "|").join(map(_latex, element.findall(M + "e")))
    opening, closing = _setting(element, "begChr", "("), _setting(element, "endChr", ")")
    return opening.translate(_ESCAPES) + inside + closing.translate(_ESCAPES)


def _accent(element: Element) -> str:
    return f"\\{_ACCENTS.get(_setting(element, 'chr', ''), 'hat')}{{{_argument(element, 'e')}}}"


def _bar(element: Element) -> str:
    side = "over" if _setting(element, "pos", "bot") == "top" else "under"
    return f"\\{side}line{{{_argument(element, 'e')}}}"


def _matrix(element: Element) -> str:
    rows = (" & ".join(map(_latex, row.findall(M + "e"))) for row in element.findall(M + "mr"))
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def _lines(element: Element) -> str:
    lines = map(_latex, element.findall(M + "e"))
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"


_WRITERS: dict[str, Callable[[Element], str]] = {
    "rad": _root,
    "nary": _big_operator,
    "d": _brackets,
    "acc": _accent,
    "bar": _bar,
    "m": _matrix,
    "eqArr": _lines,
}
