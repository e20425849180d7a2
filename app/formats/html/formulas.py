"""Write MathML on one line, so that a power or a fraction keeps its meaning."""

from app.formats.html.tree import Element, all_text

_LAYOUTS = {
    **dict.fromkeys(("msup", "mover"), "{0}^{{{1}}}"),
    **dict.fromkeys(("msub", "munder"), "{0}_{{{1}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{0}_{{{1}}}^{{{2}}}"),
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & "}


def formula(element: Element) -> str:
    """Return the TeX that a <math> element carries, or else TeX written from its layout."""
    notes = (all_text(e) for e in element.iter("annotation") if "tex" in e.get("encoding", ""))
    if tex := element.get("alttext") or next(notes, ""):
        return f"${' '.join(tex.split())}$"
    is_laid_out = next(element.iter(*_LAYOUTS, *_SEPARATORS, "msqrt"), None) is not None
    return f"${_tex(element)}$" if is_laid_out else " ".join(all_text(element).split())


def _tex(element: Element) -> str:
    tag = str(element.tag)
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    if not len(element):
        return " ".join((element.text or "").split())
    parts = [_tex(child) for child in element]
    if tag in _LAYOUTS:
        return _LAYOUTS[tag].format(*parts, "", "")
    text = _SEPARATORS.get(tag, "").join(parts)
    if tag == "mfenced":
        return f"{element.get('open', '(')}{','.join(parts)}{element.get('close', ')')}"
    return rf"\sqrt{{{text}}}" if tag == "msqrt" else text
