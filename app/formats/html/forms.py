"""Put in place of each form control what it shows: its value, its choice, or its tick."""

from app.document.reading import Skipped
from app.document.spans import one_line
from app.document.symbols import TICKED, UNTICKED
from app.formats.html.tree import Element, all_text, remove, whole_number

_NO_VALUE = ("hidden", "password", "submit", "reset", "button", "image", "file", "color", "search")


def fill_in(root: Element) -> list[Skipped]:
    """Turn the controls into text, and report the options that are not chosen."""
    others: list[str] = []
    for menu in list(root.iter("select")):
        options, chosen = list(menu.iter("option")), set(_chosen(menu))
        others += (_label(option) for option in options if option not in chosen)
        text = "; ".join(_label(option) for option in options if option in chosen)
        del menu[:]
        menu.tag, menu.text = "span", f" {text} "
    ticked = {_group(box): box for box in root.iter("input") if box.get("checked") is not None}
    for field in list(root.iter("input")):
        kind = field.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            _tick(field, ticked.get(_group(field)) is field)
        elif kind in _NO_VALUE or not field.get("value"):
            remove([field])
        else:
            field.tag, field.text = "span", f" {field.get('value')} "
    if not (words := one_line(" ".join(others))):
        return []
    return [Skipped("options not chosen", "page", "A menu shows only its chosen option.", words)]


def _chosen(menu: Element) -> list[Element]:
    options = list(menu.iter("option"))
    chosen = [option for option in options if option.get("selected") is not None]
    if menu.get("multiple") is not None:
        return chosen
    if chosen or whole_number(menu, "size", 1) > 1:
        return chosen[-1:]
    return [option for option in options if option.get("disabled") is None][:1]


def _label(option: Element) -> str:
    return one_line(option.get("label") or all_text(option))


def _group(box: Element) -> object:
    """Return what a box shares its tick with: of one form's radio buttons of a name, one has it."""
    if box.get("type", "").lower() != "radio" or not box.get("name"):
        return box
    return next(box.iterancestors("form"), None), box.get("name")


def _tick(box: Element, is_ticked: bool) -> None:
    """Write a box's state. In a form it gets no style: forms hide the box and draw their own."""
    sign = f" {TICKED if is_ticked else UNTICKED} "
    if next(box.iterancestors("label", "form", "fieldset"), None) is None:
        box.tag, box.text = "span", sign
    else:
        box.tail = sign + (box.tail or "")
        remove([box])
