"""A large PDF's pages are extracted by several processes, to the same result."""

import os

import pytest

from app import cores
from app.formats.pdf import sharing
from tests.formats.results import read
from tests.formats.samples.pdf import manual


@pytest.fixture
def extracted_here(monkeypatch):
    """The numbers of the pages that this process extracts, as one of three."""
    monkeypatch.setattr(sharing, "MIN_SHARE", 2)
    monkeypatch.setattr(sharing, "core_count", lambda: 3)
    numbers, extract = [], sharing.extract_page

    def noted(document, number):
        numbers.append(number)
        return extract(document, number)

    monkeypatch.setattr(sharing, "extract_page", noted)
    return numbers


@pytest.fixture(scope="module")
def alone():
    return read("manual.pdf", manual(7))


def test_pages_are_shared_out_and_read_as_by_one_process(alone, extracted_here):
    assert read("manual.pdf", manual(7)) == alone
    assert extracted_here == [1, 4, 7]


def test_the_share_of_a_process_that_dies_is_read_all_the_same(alone, extracted_here, monkeypatch):
    monkeypatch.setattr(cores, "_send", lambda *_: os._exit(9))
    assert read("manual.pdf", manual(7)) == alone
    assert sorted(extracted_here) == [1, 2, 3, 4, 5, 6, 7]
