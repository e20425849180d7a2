"""Follow the fields of a story as they open and close, and work out the results that are absent."""

from collections.abc import Callable
from dataclasses import replace

from app.document.spans import UNKNOWN, Mark, characters
from app.formats.ooxml.markup import Element, W
from app.formats.word import omissions
from app.formats.word.choices import form_value
from app.formats.word.content import Content
from app.formats.word.eq_fields import as_code, equation_spans
from app.formats.word.field_numbers import NUMBERING, FieldNumbers
from app.formats.word.fields import SHOW_THEIR_CODE, Field, spelt_out
from app.formats.word.fonts import Font
from app.formats.word.omissions import Omission, Omissions

_MAX_OPEN = 64  # Word nests 20, and a damaged file may never close any
_SHOW_NOTHING = ("SET", "ASK")  # though they store a result
# Those whose value only Word can work out.
_COMPUTED = ("=", "IF", "REF", "STYLEREF", "DOCPROPERTY", "DOCVARIABLE", "DATE", "INCLUDETEXT")


class OpenFields:
    """``show`` adds text to the paragraph that is being read."""

    def __init__(
        self, numbers: FieldNumbers, left_out: Omissions, show: Callable[[str, Font], None]
    ) -> None:
        self._numbers, self._left_out, self._show = numbers, left_out, show
        self.stack: list[Field] = []

    def open(self, field: Field) -> None:
        self.stack = [*self.stack[-_MAX_OPEN:], field]

    def read_mark(self, element: Element, font: Font, into: Content) -> None:
        """Take in a ``fldChar`` or an ``instrText``."""
        kind = element.get(W + "fldCharType")
        if kind == "begin":
            self.open(Field(font, element))
        elif self.stack and kind == "separate":
            self.stack[-1].in_result = True
        elif self.stack and kind == "end":
            self.close(into)
        elif kind is None and (field := self._in_code()):
            code = element.text or ""
            if field.kind in SHOW_THEIR_CODE and "\\" not in code:
                code = font.drawn(code)
            if field is not self.stack[-1]:
                self.stack[-1].add_result(code)
            field.font = field.font if field.kind else font
            _add_code(field, code, font)

    def _in_code(self) -> Field | None:
        return next((field for field in reversed(self.stack) if not field.in_result), None)

    def takes(self, text: str, font: Font) -> bool:
        """Take in some text, and tell whether it is part of a field's code, and so not shown."""
        inner, outer = self.stack[-1], self._in_code()
        if outer and outer.kind in SHOW_THEIR_CODE:
            if outer is not inner:
                inner.add_result(text)
            _add_code(outer, text, font)
            return True
        if inner.kind == "SYMBOL" and not outer and spelt_out(inner) not in ("", UNKNOWN):
            return True  # Word draws it from its code, and a stored result may have lost its font
        inner.add_result(text)
        # A contents list that lacks the mark before its result still has its entries read.
        is_nested = outer is not None and outer is not inner and outer.kind != "TOC"
        if is_nested or inner.kind in _SHOW_NOTHING:
            self._left_out.add(omissions.FIELD_CODE, text)
            return True
        return False

    def end_paragraph(self, into: Content) -> None:
        """Close a field that would otherwise take all the rest of the text for its code."""
        while self.stack and self.stack[-1].kind in SHOW_THEIR_CODE:
            self.close(into)

    def close(self, into: Content) -> None:
        """End the innermost field, and show its text if the file stores no result for it."""
        field, number = self.stack.pop(), ""
        if field.kind in NUMBERING:
            number = self._numbers.next_number(field, opens=not into.has_text())
        if field.result.strip() or (field.result and field.kind == "FORMTEXT"):
            if self.stack and self.stack[-1].in_result:
                self.stack[-1].add_result(field.result)
        elif field.kind == "EQ":
            self._show_equation(field, into)
        elif text := number or spelt_out(field) or form_value(field.start):
            self._show(text, field.font)
            if number and field.kind != "SEQ":
                into.keep_apart()
        elif field.kind in _COMPUTED and not field.in_result and not self._in_code():
            reason = "the file stores no result for it; update its fields in Word and save it"
            self._left_out.skip(Omission("field", reason))

    def _show_equation(self, field: Field, into: Content) -> None:
        spans = equation_spans(field.operands)
        has_terms = not {"/", "√"}.isdisjoint(characters(spans))
        if has_terms:
            into.keep_apart()
        fonts = {mark: replace(field.font, script=mark) for mark in (Mark.RAISED, Mark.LOWERED)}
        for span in spans:
            self._show(span.text, next((fonts[mark] for mark in span.marks), field.font))
        if has_terms:
            into.keep_apart()


def _add_code(field: Field, code: str, font: Font) -> None:
    is_shifted = field.kind == "EQ" and font.script != field.font.script
    field.add_code(as_code(code, font.script) if is_shifted else code)
