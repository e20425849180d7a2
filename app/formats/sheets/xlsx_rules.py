"""Find what restyles an Excel sheet's cells: its conditional formats, tables and background."""

from collections.abc import Iterator

from openpyxl.utils import get_column_letter

from app.formats.ooxml.markup import Element, attribute, integer
from app.formats.ooxml.package import Package
from app.formats.sheets.conditions import LAST_COLUMN, LAST_ROW, Area, Rule, areas
from app.formats.sheets.xlsx_styles import S, Stylesheet, is_set

_SIGNS = {
    "equal": "=",
    "notEqual": "<>",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}


def recoloured(package: Package, part: str, root: Element, styles: Stylesheet) -> list[Area]:
    """Return the areas in which a cell's own style does not say what colours it has."""
    if root.find(S + "picture") is not None:
        return [Area(1, 1, LAST_ROW, LAST_COLUMN)]
    tables = map(package.xml, package.related(part, "table"))
    pivots = map(package.xml, package.related(part, "pivotTable"))
    ranges = [table.get("ref", "") for table in tables]
    ranges += (attribute(pivot, S + "location", "ref") or "" for pivot in pivots)
    found = areas(" ".join(ranges))
    for within, _, change in _rules(root, styles):
        if change is None or next(change.iter(S + "fill", S + "color"), None) is not None:
            found += within
    return list(dict.fromkeys(found))


def strike_rules(root: Element, styles: Stylesheet) -> Iterator[Rule]:
    for within, rule, change in _rules(root, styles):
        if within and change is not None and any(is_set(font, "strike") for font in change):
            yield _rule(within, rule)


def number_rules(root: Element, styles: Stylesheet) -> Iterator[Rule]:
    """Yield the rules that set a number format, the one that prevails first."""
    ranked = sorted(_rules(root, styles), key=lambda found: integer(found[1].get("priority")))
    for within, rule, change in ranked:
        if within and (code := attribute(change, S + "numFmt", "formatCode")):
            yield _rule(within, rule, code)


def _rule(within: list[Area], rule: Element, code: str = "") -> Rule:
    top, left = min(area.top for area in within), min(area.left for area in within)
    return Rule(within, _formula(rule, f"{get_column_letter(left)}{top}"), (top, left), code)


def _rules(
    root: Element, styles: Stylesheet
) -> Iterator[tuple[list[Area], Element, Element | None]]:
    """Yield each rule with its areas and what it changes. Excel 2010 has a second form for some."""
    for group in root.iter("{*}conditionalFormatting"):
        within = areas(group.get("sqref") or group.findtext("{*}sqref") or "")
        for rule in group.iterchildren("{*}cfRule"):
            shared = styles.changes.get(integer(rule.get("dxfId"), -1))
            yield within, rule, next(rule.iterchildren("{*}dxf"), shared)


def _formula(rule: Element, cell: str) -> str:
    first, *others = [one.text or "" for one in rule.iterchildren("{*}formula", "{*}f")] or [""]
    if rule.get("type") != "cellIs":
        return first or f"the rule {rule.get('type')} holds"
    if sign := _SIGNS.get(rule.get("operator", "")):
        return f"{cell}{sign}{first}"
    last = "".join(others)
    if rule.get("operator") == "between":
        return f"AND({cell}>={first},{cell}<={last})"
    return f"OR({cell}<{first},{cell}>{last})"
