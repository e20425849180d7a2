import pytest

from app.cli.progress import timing
from mulu.progress import share_done
from mulu.types import Document, Progress


def document(chunks, done=0, status="indexing"):
    progress = Progress(stage="embedding", done=done, total=chunks)
    return Document.model_construct(status=status, total_chunks=chunks, progress=progress)


def test_the_time_left_follows_from_the_work_gained():
    assert timing(20, gained=0.01, left=0.09) == "0:00:20 elapsed, 0:03:00 left"
    assert timing(0, gained=0, left=0.1) == "0:00:00 elapsed"


def test_one_long_file_outweighs_many_short_ones():
    short = [document(10, 10, "ready")] * 10
    assert share_done([*short, document(900)]) == pytest.approx(0.19)
    assert share_done([*short, document(900, 450)]) == pytest.approx(0.595)


def test_a_file_that_is_not_yet_sent_counts_as_an_average_one():
    assert share_done([document(10, 10, "ready"), None]) == 0.5
    assert share_done([None, None]) == 0
