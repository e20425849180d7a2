"""Find the conditional formats of an OpenDocument sheet, as LibreOffice writes them."""

import re
from collections.abc import Iterator, Mapping

from app.formats.ooxml.markup import Element
from app.formats.sheets.conditions import Area, Rule, areas
from app.formats.sheets.ods_styles import UNSTYLED, OdsStyle

_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_SHEET_NAME = re.compile(r"\$?(?:'(?:[^']|'')*+'|[^\s:.']*+)\.")
_REFERENCE = re.compile(r"\[\.([$A-Z0-9]+)\]")
_CALL = re.compile(r"(formula-is|between|contains-text)\((.*)\)")


def recoloured(table: Element) -> list[Area]:
    """Return the areas in which a cell's own style does not say what colours it has."""
    return [area for group in _groups(table) for area in _areas(group, "target-range-address")]


def strike_rules(table: Element, styles: Mapping[str | None, OdsStyle]) -> Iterator[Rule]:
    for group in _groups(table):
        for rule in group.iterchildren(_CALC + "condition"):
            is_struck = styles.get(rule.get(_CALC + "apply-style-name"), UNSTYLED).struck
            for base in _areas(rule, "base-cell-address")[:1] if is_struck else ():
                cell = _SHEET_NAME.sub("", rule.get(_CALC + "base-cell-address", ""))
                formula = _formula(rule.get(_CALC + "value", ""), cell.replace("$", ""))
                yield Rule(_areas(group, "target-range-address"), formula, base[:2])


def _groups(table: Element) -> Iterator[Element]:
    return table.iterfind(f"{_CALC}conditional-formats/{_CALC}conditional-format")


def _areas(element: Element, attribute: str) -> list[Area]:
    return areas(_SHEET_NAME.sub("", element.get(_CALC + attribute, "")))


def _formula(condition: str, cell: str) -> str:
    """Write a condition on a cell as Excel would."""
    condition = _REFERENCE.sub(r"\1", condition)
    if not (call := _CALL.fullmatch(condition)):
        return cell + re.sub("^!=", "<>", condition) if condition[:1] in "<>=!" else condition
    low, _, high = call[2].partition(",")
    return {
        "between": f"AND({cell}>={low},{cell}<={high})",
        "contains-text": f"ISNUMBER(SEARCH({call[2]},{cell}))",
    }.get(call[1], call[2])
