import pytest

from app.document.hyphens import Spelling

FULL = ["The operator checks the seals and notes the pressure"] * 200
BROKEN = ["The operator checks the seals and notes the tempera-", "ture of the coil"] * 5


def joined(words, document=()):
    line, following = words.split("|")
    return Spelling([*document, line, following]).joined(line, following) + following


@pytest.mark.parametrize("document", [[], FULL, FULL + BROKEN], ids=["short", "whole", "broken"])
@pytest.mark.parametrize(
    "words",
    [
        "water-|resistant",
        "part-|time",
        "built-|in",
        "state-of-the-|art",
        "day-to-|day",
        "non-|toxic",
        "anti-|static",
        "Bin-|k42",
        "AB-|1234",
        "10-|20",
        "12-|month",
        "Lloyd-|Jones",
        "x-|ray",
        "printf-|style",
        "agreed-|to price",
    ],
)
def test_an_authors_hyphen_is_kept(words, document):
    assert joined(words, document) == words.replace("|", "")


@pytest.mark.parametrize("document", [[], FULL, FULL + BROKEN], ids=["short", "whole", "broken"])
@pytest.mark.parametrize("words", ["mainte-|nance", "WAR-|RANTY", "col-|oured"])
def test_a_typesetters_hyphen_is_removed(words, document):
    assert joined(words, document) == words.replace("-|", "")


@pytest.mark.parametrize(("document", "word"), [(FULL, "re-sign"), (FULL + BROKEN, "resign")])
def test_a_document_that_breaks_no_words_means_its_hyphens(document, word):
    assert joined("re-|sign", document) == word


def test_the_documents_own_spelling_comes_first():
    assert joined("on-|line", [*BROKEN, "It is on-line."]) == "on-line"
    assert joined("Pump-|Master", ["Ask PumpMaster."]) == "PumpMaster"


def test_a_word_of_another_language_is_mended():
    assert joined("Versiche-|rungsschutz") == "Versicherungsschutz"


@pytest.mark.parametrize("words", ["short-|and long-term", "two-|to three-year"])
def test_a_hyphen_that_waits_for_its_word_keeps_its_space(words):
    assert joined(words, BROKEN) == words.replace("|", " ")
