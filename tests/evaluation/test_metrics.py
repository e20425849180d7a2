import math

import pytest

from app.evaluation.metrics import estimate, score_question
from app.evaluation.targets import Stretch, Target


def quote(start, end, section=0):
    return Target((Stretch("a", start, end),), is_quote=True, sections=frozenset({("a", section)}))


def test_every_metric_of_a_worked_example():
    targets = [quote(0, 100, section=1), quote(500, 600, section=2)]
    results = [
        Stretch("b", 0, 100),
        Stretch("a", 0, 200),
        Stretch("a", 300, 400),
        Stretch("a", 500, 600),
    ]
    assert score_question(targets, results, k=3, budget=450) == pytest.approx(
        {
            "precision": 1 / 3,
            "recall": 1 / 2,
            "f1": 0.4,
            "hit": 1,
            "ndcg": (1 / math.log2(3)) / (1 + 1 / math.log2(3)),
            "mrr": 1 / 2,
            "budget_recall": 0.75,
            "cross_section": 0,
            "completeness": 1 / 2,
        }
    )


def test_evidence_returned_in_overlapping_halves_is_recalled_once_but_is_not_unbroken():
    scores = score_question(
        [quote(0, 100)], [Stretch("a", 0, 60), Stretch("a", 40, 100)], k=2, budget=999
    )
    assert (scores["budget_recall"], scores["completeness"]) == (1, 0)
    assert "cross_section" not in scores


def test_evidence_that_is_not_in_the_text_scores_nothing():
    scores = score_question([Target((), is_quote=False)], [Stretch("a", 0, 9)], k=1, budget=99)
    assert set(scores.values()) == {0}


def test_an_interval_narrows_with_more_questions():
    few, many = estimate([0, 1] * 5), estimate([0, 1] * 200)
    assert few.low < many.low < many.mean == 0.5 < many.high < few.high
