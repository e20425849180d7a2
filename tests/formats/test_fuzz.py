"""A short, fixed run of benchmarks/fuzz_readers.py."""

from app.formats import registry
from benchmarks import fuzz_readers
from tests.formats.samples import documents


def test_damaged_files_are_read_or_refused_and_never_crash_a_reader():
    keys = [(f, n) for f in documents.NAMES if f not in documents.CONVERTED for n in range(25)]
    cases = (fuzz_readers.case(format, 0, number) for format, number in keys)
    outcomes = dict(zip(keys, fuzz_readers.run(cases, timeout=120), strict=True))
    assert {key: one.detail for key, one in outcomes.items() if one.kind == "failed"} == {}
    assert {one.kind for one in outcomes.values()} == {"read", "refused"}


def test_the_fuzzer_notices_a_hang_and_an_unexplained_error(monkeypatch):
    assert [one.detail for one in fuzz_readers.run([("a.txt", b"words")], timeout=0)] == ["hang"]
    monkeypatch.setattr(registry, "read", lambda source: {}["missing"])
    assert fuzz_readers.attempt("a.txt", b"words").kind == "failed"
