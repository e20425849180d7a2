"""The signs of TeX's maths fonts, for the glyphs whose names PDFium does not know.

A space stands for a glyph that adds nothing to the text: a tall bracket is built from pieces, of
which only the top one is named.
"""

import re

_EXTENSION = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\"  # 00
    "()()[]⌊⌋⌈⌉{}⟨⟩/\\"  # 10
    "()[]⌊⌋⌈⌉{}⟨⟩/\\/\\"  # 20
    "()[]    {}      "  # 30
    "    ⟨⟩⊔⊔∮∮⊙⊙⊕⊕⊗⊗"  # 40
    "∑∏∫∪∩⊎∧∨∑∏∫∪∩⊎∧∨"  # 50
    "∐∐^^^~~~[]⌊⌋⌈⌉{}"  # 60
    "√√√√√   ↑↓    ⇑⇓"  # 70
)
_SYMBOLS = (
    "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•"  # 00
    "≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻"  # 10
    "←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝"  # 20
    "′∞∈∋△▽\u0338 ∀∃¬∅ℜℑ⊤⊥"  # 30
    "ℵABCDEFGHIJKLMNO"  # 40
    "PQRSTUVWXYZ∪∩⊎∧∨"  # 50
    "⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀"  # 60
    "√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"  # 70
)
_ITALIC = (
    "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵ"  # 00
    "ζηθικλμνξπρστυϕχ"  # 10
    "ψωεϑϖϱςφ↼↽⇀⇁  ▷◁"  # 20
    "0123456789.,</>⋆"  # 30
    "∂ABCDEFGHIJKLMNO"  # 40
    "PQRSTUVWXYZ♭♮♯⌣⌢"  # 50
    "ℓabcdefghijklmno"  # 60
    "pqrstuvwxyzıȷ℘\u20d7⁀"  # 70
)
_AMS = (
    "⊡⊞⊠□■▪◊⧫↻↺⇌⇋⊟⊩⊪⊨"  # 00
    "↠↞⇇⇉⇈⇊↾⇂↿⇃↣↢⇆⇄↰↱"  # 10
    "⇝↭↫↬≗≿≳⪆⊸∴∵≑≜≾≲⪅"  # 20
    "⪕⪖⋞⋟≼≦⩽≶‵ ≓≒≽≧⩾≷"  # 30
    "⊏⊐⊳⊲⊵⊴★≬▼▶◀→←△▲▽"  # 40
    "≖⋚⋛⪋⪌¥⇛⇚✓⊻⊼⩞∠∡∢∝"  # 50
)
_FONTS = (
    (re.compile(r"(?i)cmex\d|lmmathextension"), _EXTENSION),
    (re.compile(r"(?i)cmb?sy\d|lmmathsymbols"), _SYMBOLS),
    (re.compile(r"(?i)cmmib?\d|lmmathitalic"), _ITALIC),
    (re.compile(r"(?i)msam\d"), _AMS),
)


def tex_signs(font: str) -> str:
    """Return the signs of a font by position, or "" if it is none of TeX's maths fonts."""
    return next((signs for name, signs in _FONTS if name.match(font)), "")
