from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.document.periods_in_force import Dated, periods_in_force

SENT = date(2025, 6, 1)


def in_force(dates, day):
    """``dates`` are each version's effective_from, all sent on one day."""
    periods = periods_in_force([Dated(n, SENT, d) for n, d in enumerate(dates, start=1)])
    return [number for number, (first, until) in periods.items() if first <= day < until]


def year(number):
    return date(number, 1, 1)


@pytest.mark.parametrize(
    ("dates", "day", "version"),
    [
        ([None], year(1990), [1]),
        ([year(2020)], year(2019), []),
        ([None, None], SENT, [2]),
        ([None, None], year(2025), [1]),
        ([None, year(2026)], SENT, [1]),
        ([None, year(2026)], year(2026), [2]),
        ([year(2024), year(2020)], SENT, [1]),
        ([year(2024), year(2020)], year(2021), [2]),
        ([None, None, year(2024)], SENT, [3]),
        ([year(2020), year(2026), None], SENT, [3]),
        ([year(2020), year(2026), None], year(2026), [2]),
        ([year(2026), year(2026)], year(2027), [2]),
    ],
)
def test_the_version_in_force(dates, day, version):
    assert in_force(dates, day) == version


@given(
    st.lists(st.none() | st.dates(year(2024), year(2027)), min_size=1, max_size=6),
    st.dates(year(2023), year(2028)),
)
def test_one_version_is_in_force_on_every_day_from_the_first_start(dates, day):
    starts = [Dated(n, SENT, d).start for n, d in enumerate(dates, start=1)]
    assert len(in_force(dates, day)) == (day >= min(starts))
