"""Work that is handed to another core gives what it would have given here."""

import os
from functools import partial

import pytest

from app.cores import meanwhile
from app.document.analysis import analyse
from app.document.chunker import ChunkSettings
from app.document.terms import Tokenizer
from tests.support.documents import analysed


def test_a_call_is_made_in_another_process():
    with meanwhile(os.getpid) as result:
        assert result() != os.getpid()


def test_an_error_is_raised_where_the_result_is_asked_for():
    with meanwhile(partial(int, "many")) as result, pytest.raises(ValueError, match="many"):
        result()


def test_a_text_is_analysed_alike_on_two_cores():
    alone = analysed("# 1 Fees\n\nThey are due as Section 2 says.\n\n# 2 Dates\n\nPay in May.")
    arguments = (alone.canonical, "doc.md", ChunkSettings(), Tokenizer(), {})
    assert analyse(*arguments, meanwhile=meanwhile) == alone
