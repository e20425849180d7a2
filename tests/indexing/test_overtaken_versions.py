"""Updates sent in a burst end as they would have, had each waited for the one before."""

import pytest

from tests.support.revising import correct
from tests.support.versions import (
    POLICY,
    SECOND,
    THIRD,
    days_on,
    leave,
    numbers,
    policy_history,
    text_at,
    versions,
)

pytestmark = pytest.mark.usefixtures("readers_in_threads")

BAD = " \n "


class Burst:
    """A document with a history, in a library whose worker is away until `finish`."""

    def __init__(self, start, *texts, **settings):
        self._start = start
        self.mulu = start(**settings)
        self._settings = settings | {"database_url": self.mulu.settings.database_url}
        self.id = policy_history(self.mulu, *texts)

    def hold(self):
        self.mulu.stop()
        self.mulu = self._start(worker=False, **self._settings)
        return self

    def send(self, text, **fields):
        self.mulu.upload("policy.md", text, to=self.id, wait="none", **fields)

    def finish(self):
        """Returns the numbers of the versions that are kept."""
        self._start(**self._settings)
        self.mulu.settled(self.id)
        return numbers(self.mulu, self.id)


@pytest.mark.parametrize(
    ("settings", "fields"), [({"max_versions": 2}, {}), ({}, {"keep_earlier": False})]
)
def test_a_bad_file_does_not_get_the_version_in_force_forgotten(start, settings, fields):
    burst = Burst(start, POLICY, **settings).hold()
    burst.send(BAD)
    burst.send(THIRD, effective_from=days_on(30), **fields)
    burst.finish()
    assert leave(burst.mulu) == (1, "10")


def test_a_bad_file_does_not_count_among_those_that_are_kept(start):
    burst = Burst(start, POLICY, SECOND, max_versions=2).hold()
    burst.send(BAD)
    burst.send(THIRD)
    assert burst.finish() == [4, 3, 2]


def test_a_bad_file_that_asks_to_drop_the_earlier_versions_drops_none(start):
    burst = Burst(start, POLICY, SECOND).hold()
    burst.send(BAD, keep_earlier=False)
    burst.send(THIRD)
    assert burst.finish() == [4, 3, 2, 1]


def test_an_update_drops_only_the_versions_before_it(start):
    burst = Burst(start, POLICY).hold()
    burst.send(SECOND, keep_earlier=False)
    burst.send(SECOND, chunk_size=300)
    burst.send(THIRD)
    burst.send(THIRD + "\nMore.")
    assert burst.finish() == [4, 3, 2]


def test_a_correction_and_a_date_stay_with_their_version(start):
    burst = Burst(start, POLICY).hold()
    burst.mulu.ok(correct(burst.mulu, burst.id, "rename", "Hotels", title="Inns", wait="none"))
    burst.send(POLICY, effective_from="2020-01-01")
    burst.send(SECOND)
    assert burst.finish() == [2, 1]
    assert versions(burst.mulu, burst.id)[1]["effective_from"] == "2020-01-01"
    assert "Inns" in burst.mulu.http.get(f"/documents/{burst.id}/tree?version=1").text


def test_a_rename_reaches_an_open_version(start):
    burst = Burst(start, POLICY, SECOND).hold()
    assert leave(burst.mulu, as_of="2022-06-01")
    burst.mulu.ok(
        burst.mulu.http.patch(f"/documents/{burst.id}?wait=none", json={"filename": "rules.md"})
    )
    burst.send(THIRD)
    burst.finish()
    assert burst.mulu.search("leave", as_of="2022-06-01")["results"][0]["filename"] == "rules.md"


def test_a_bad_file_keeps_nothing_of_a_version_that_is_forgotten(start):
    burst = Burst(start, POLICY)
    burst.mulu.ok(correct(burst.mulu, burst.id, "rename", "Ferries", title="Boats"))
    burst.hold().send(BAD)
    burst.send(SECOND)
    burst.finish()
    assert burst.mulu.http.delete(f"/documents/{burst.id}/versions/1").status_code == 204
    assert not burst.mulu.sql("SELECT FROM versions v WHERE v::text LIKE '%quayside%'")


def test_an_undated_update_that_is_retried_takes_effect_on_that_day(start):
    burst = Burst(start, POLICY).hold()
    burst.send(SECOND)
    burst.mulu.post(f"/documents/{burst.id}/cancel")
    long_ago = """'{"at": "2023-01-01T00:00:00Z"}'"""
    burst.mulu.sql(f"UPDATE revisions SET sent = sent || {long_ago} WHERE text IS NULL")
    burst.mulu.post(f"/documents/{burst.id}/retry?wait=none")
    burst.finish()
    assert (leave(burst.mulu, as_of="2023-06-01"), leave(burst.mulu)) == ((1, "10"), (2, "15"))


@pytest.mark.parametrize("is_cancelled", [True, False])
def test_an_update_of_an_import_that_was_never_read_follows_its_versions(start, is_cancelled):
    source, mulu = start(), start(worker=False)
    document_id = policy_history(source)
    mulu.ok(mulu.http.post("/import", content=source.http.get("/export").content))
    if is_cancelled:
        mulu.post(f"/documents/{document_id}/cancel")
    mulu.upload("policy.md", THIRD, to=document_id, wait="none")
    start(database_url=mulu.settings.database_url)
    assert mulu.settled(document_id)["version"] == 3
    mulu.upload("policy.md", THIRD + "\nMore.", to=document_id)
    files = [mulu.http.get(f"/documents/{document_id}/file?version={n}").text for n in (1, 2, 3)]
    assert files == [POLICY, SECOND, THIRD] and text_at(mulu, document_id, 2) == SECOND
    assert mulu.http.get("/export").status_code == 200
