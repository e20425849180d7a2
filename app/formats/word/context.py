"""What all the stories of one Word file share."""

from dataclasses import dataclass

from app.formats.ooxml.graphics import Graphics
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import Element, W
from app.formats.word.backgrounds import Backgrounds
from app.formats.word.choices import Controls
from app.formats.word.field_numbers import FieldNumbers
from app.formats.word.file import WordFile
from app.formats.word.lists import Lists
from app.formats.word.structure import words_in
from app.formats.word.styles import Styles
from app.formats.word.table_styles import TableStyles

_Notes = dict[tuple[str, str | None], tuple[str, Element]]  # by their mark's tag and id


@dataclass(frozen=True, slots=True)
class Context:
    file: WordFile
    styles: Styles
    lists: Lists
    numbers: FieldNumbers
    controls: Controls
    table_styles: TableStyles
    backgrounds: Backgrounds
    graphics: Graphics
    ledger: Ledger
    turns: dict[Element, int]  # the elements at which a page begins
    notes: _Notes  # those not yet cited, with their part
    comments: dict[str | None, str]  # the words of those not yet met, by id

    @classmethod
    def of(cls, file: WordFile, styles: Styles, turns: dict[Element, int]) -> "Context":
        ledger, numbering = Ledger(), file.related("numbering")
        lists = Lists(numbering[1] if numbering else None, styles)
        comments, table_styles = file.if_sound("comments"), TableStyles(styles)
        return cls(
            file,
            styles,
            lists,
            FieldNumbers(lists),
            Controls(file),
            table_styles,
            Backgrounds(file, styles, table_styles, turns),
            Graphics(file.package, ledger),
            ledger,
            turns,
            _notes(file),
            {} if comments is None else {one.get(W + "id"): words_in(one) for one in comments},
        )


def _notes(file: WordFile) -> _Notes:
    notes = {}
    for kind in ("footnote", "endnote"):
        if found := file.related(f"{kind}s"):
            for note in found[1].iter(W + kind):
                # The others are the lines that part the notes from the text, which seldom say more.
                if note.get(W + "type", "normal") == "normal" or words_in(note):
                    notes[f"{W}{kind}Reference", note.get(W + "id")] = (found[0], note)
    return notes
