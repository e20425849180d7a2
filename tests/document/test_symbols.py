import pytest

from app.document import symbol_fonts
from app.document.spans import UNKNOWN
from app.document.symbols import as_drawn, is_symbol_font, without_font


def test_every_font_has_a_sign_or_a_gap_at_every_position():
    tables = [table for name, table in vars(symbol_fonts).items() if name.isupper()]
    assert {len(table) for table in tables} == {0x100 - 0x20}


@pytest.mark.parametrize(
    ("font", "text", "drawn"),
    [
        ("Symbol", "m\uf06d W", "μμ Ω"),
        ("SymbolMT", "£³¹»´®", "≤≥≠≈×→"),
        ("ABCDEF+Symbol", "\uf0b1\uf0b0", "±°"),
        ("Symbol,Bold", "-12.5%", "-12.5%"),
        ("Standard Symbols PS", "D", "Δ"),
        ("Symbol", "°±×µ÷≥α中", "°±×µ÷≥α中"),
        ("Symbol", "\uf0f0", UNKNOWN),
        ("Wingdings-Regular", "üûþ¨Ÿ•à", "✓✗☑☐••→"),
        ("Wingdings 2", "PR£", "✓☑☐"),
        ("BCDEEE+Wingdings3", "pq", "▲▼"),
        ("Webdings", "ar", "✓✗"),
        ("ZapfDingbatsITC", "48", "✔✘"),
        ("MT-Extra", "lm=", "ℓ∓≪"),
        ("FontAwesome", "a\uf0b3", "a" + UNKNOWN),
    ],
)
def test_a_symbol_font_gives_the_signs_that_it_draws(font, text, drawn):
    assert as_drawn(text, font) == drawn


@pytest.mark.parametrize(
    "font", ["Arial", "", "Segoe UI Symbol", "Noto Sans Symbols", "Symbola", "OpenSymbol"]
)
def test_a_unicode_font_draws_what_is_written(font):
    assert as_drawn("5 mA ³", font) == "5 mA ³"
    assert not is_symbol_font(font)


def test_text_that_is_decoded_already_keeps_the_signs_that_the_font_has():
    assert as_drawn("®©¬m", "Symbol", decoded=True) == "®©¬μ"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("\uf0b3 12 at 20 \uf0b0C \uf0b1 2", "≥ 12 at 20 °C ± 2"),
        ("50 \uf06dA, 3 k\uf057", "50 μA, 3 kΩ"),
        ("\uf0b7 one\n\uf06c two\n\uf0d8\tthree", "• one\n● two\n➢\tthree"),
        ("paid \uf0fc", "paid ✓"),
        ("\uf06c = 500", f"{UNKNOWN} = 500"),
        ("\uf054\uf065\uf078\uf074", UNKNOWN * 4),
        ("㐀\ue816", "㐀\ue816"),
    ],
)
def test_a_sign_that_lost_its_font_is_named_only_where_one_reading_is_likely(text, named):
    assert without_font(text) == named
