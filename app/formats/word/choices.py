"""The values of form fields and content controls: check boxes, lists, dates and text."""

import re
from functools import cached_property

from lxml import etree

from app.formats.ooxml.markup import Element, W, attribute, integer, is_true
from app.formats.word.file import WordFile
from app.formats.word.structure import W14, is_on, words_in

PROMPT = "prompt"  # the tag that a ``t`` is given when it holds only a control's prompt

_VALUE = W + "val"
_BOXES = {True: "☒", False: "☐"}
# Word's own prompts, by which they are known in a file that has lost its list of them.
_PROMPT = re.compile(
    r"(?:Click (?:or tap )?(?:here )?to enter .*|Choose an? (?:item|building block)"
    r"|单击(?:或点击)?(?:此处)?输入.*|选择一项|按一下(?:或點選)?(?:這裡)?以輸入.*|選擇一個項目)[.。]?"
)


def form_value(start: Element | None) -> str:
    """Return the value of an old-style form field, which is kept in its starting mark."""
    if start is None or not len(start):
        return ""
    for box in start.iter(W + "checkBox"):
        states = box.findall(W + "checked") or box.findall(W + "default")
        return _BOXES[any(map(is_on, states))]
    for choices in start.iter(W + "ddList"):
        entries = dict(enumerate(choices.iterfind(W + "listEntry")))
        stated = (attribute(choices, W + name, _VALUE) for name in ("result", "default"))
        chosen = entries.get(integer(next(filter(None, stated), None)))
        return "" if chosen is None else chosen.get(_VALUE, "")
    return attribute(start, f".//{W}textInput/{W}default", _VALUE) or ""


class Controls:
    """A content control mostly shows its content. This knows when it does not."""

    def __init__(self, file: WordFile) -> None:
        self._file = file

    def settle(self, root: Element) -> None:
        """Set apart the prompts of the controls below ``root``, and fill in the empty ones."""
        for control in list(root.iter(W + "sdt")):
            if (content := control.find(W + "sdtContent")) is None:
                content = etree.SubElement(control, W + "sdtContent")
            if self._is_unfilled(control):
                for text in list(content.iter(W + "t")):
                    text.tag = PROMPT
            elif (value := _stored_value(control)) and _shows_nothing(content):
                holder = next(content.iter(W + "p"), content)
                etree.SubElement(etree.SubElement(holder, W + "r"), W + "t").text = value

    def _is_unfilled(self, control: Element) -> bool:
        """Tell whether a control shows only its prompt, such as "Choose an item."

        Programs that fill in a control often leave its flag set, so the text must be a prompt too.
        """
        if not any(map(is_on, control.iterfind(f"{W}sdtPr/{W}showingPlcHdr"))):
            return False
        if control.find(f"{W}sdtPr/{W14}checkbox") is not None:
            return False
        shown = " ".join(words_in(control).split())
        name = attribute(control, f"{W}sdtPr/{W}placeholder/{W}docPart", _VALUE)
        if (prompt := self._prompts.get(name)) is not None:
            return shown == prompt
        if entries := _entries(control):
            return shown not in {*entries, *entries.values()} or bool(_PROMPT.fullmatch(shown))
        runs = map(self._file.in_full, control.iter(W + "rPr"))
        styles = (attribute(own, W + "rStyle", _VALUE) for own in runs)
        return "PlaceholderText" in styles or bool(_PROMPT.fullmatch(shown))

    @cached_property
    def _prompts(self) -> dict[str | None, str]:
        glossary = self._file.if_sound("glossaryDocument")
        parts = () if glossary is None else glossary.iterfind(f"{W}docParts/{W}docPart")
        return {
            attribute(part, f"{W}docPartPr/{W}name", _VALUE): " ".join(words_in(part).split())
            for part in parts
        }


def _shows_nothing(content: Element) -> bool:
    return not words_in(content) and next(content.iter(W + "sym", W + "fldChar"), None) is None


def _stored_value(control: Element) -> str:
    """Return the value in a control's settings, for when its content shows none."""
    for setting in control.iterfind(W + "sdtPr/*"):
        if setting.tag == W14 + "checkbox":
            return _BOXES[is_true(attribute(setting, W14 + "checked", W14 + "val"))]
        if setting.tag == W + "date":
            return setting.get(W + "fullDate", "")[:10]
        if value := setting.get(W + "lastValue"):
            return _entries(control).get(value, value)
    return ""


def _entries(control: Element) -> dict[str, str]:
    """Return the text of each choice in a list, by its value."""
    items = control.iterfind(f"{W}sdtPr/*/{W}listItem")
    pairs = ((item.get(W + "value", ""), item.get(W + "displayText")) for item in items)
    return {value: text or value for value, text in pairs if value}
