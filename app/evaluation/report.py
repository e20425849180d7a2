"""Sum up outcomes by strategy, and by the questions' difficulty and kind."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from app.evaluation.answering import AnswerReport
from app.evaluation.metrics import Estimate, estimate
from app.evaluation.runner import Corpus, Outcome


@dataclass(frozen=True, slots=True)
class StrategyReport:
    metrics: Mapping[str, Estimate]
    by_difficulty: Mapping[str, Mapping[str, Estimate]]
    by_kind: Mapping[str, Mapping[str, Estimate]]
    latency_ms_p50: float
    latency_ms_p95: float
    llm_calls: float  # a question
    fallbacks: Mapping[str, int]  # questions by the code of what fell back


@dataclass(frozen=True, slots=True)
class Report:
    dataset: str
    documents: int
    questions: int
    k: int
    budget: int
    unlocated: tuple[str, ...]  # questions with evidence that is not in the documents' text
    strategies: Mapping[str, StrategyReport]
    answers: AnswerReport | None
    unfinished: Mapping[str, str]  # documents on which the chat model failed, with the cause

    @property
    def labels(self) -> dict[str, str]:
        """A column title for each metric that some question has."""
        k = self.k
        titles = {
            "precision": f"P@{k}",
            "recall": f"R@{k}",
            "f1": f"F1@{k}",
            "hit": f"Hit@{k}",
            "ndcg": f"NDCG@{k}",
            "mrr": "MRR",
            "budget_recall": f"R@{self.budget}ch",
            "cross_section": "Cross-section",
            "completeness": "Unbroken",
        }
        measured = next(iter(self.strategies.values())).metrics
        return {name: title for name, title in titles.items() if name in measured}


def build_report(
    corpus: Corpus,
    outcomes: Mapping[str, Sequence[Outcome]],
    answers: AnswerReport | None,
    *,
    k: int,
    budget: int,
) -> Report:
    dataset = corpus.dataset
    unlocated = tuple(
        str(question.id or question.question)
        for question, targets in zip(dataset.questions, corpus.targets, strict=True)
        if not all(target.places for target in targets)
    )
    strategies = {name: _sum_up(results) for name, results in outcomes.items()}
    return Report(
        dataset.name,
        len(dataset.documents),
        len(dataset.questions),
        k,
        budget,
        unlocated,
        strategies,
        answers,
        corpus.unfinished,
    )


def _sum_up(outcomes: Sequence[Outcome]) -> StrategyReport:
    def grouped(field: str) -> dict[str, dict[str, Estimate]]:
        groups = dict.fromkeys(getattr(outcome.question, field) for outcome in outcomes)
        return {
            group: _estimates([o for o in outcomes if getattr(o.question, field) == group])
            for group in groups
            if group
        }

    median, slow = np.quantile([1000 * outcome.seconds for outcome in outcomes], (0.5, 0.95))
    return StrategyReport(
        metrics=_estimates(outcomes),
        by_difficulty=grouped("difficulty"),
        by_kind=grouped("kind"),
        latency_ms_p50=float(median),
        latency_ms_p95=float(slow),
        llm_calls=fmean(outcome.llm_calls for outcome in outcomes),
        fallbacks=dict(Counter(code for outcome in outcomes for code in outcome.fallbacks)),
    )


def _estimates(outcomes: Sequence[Outcome]) -> dict[str, Estimate]:
    names = dict.fromkeys(name for outcome in outcomes for name in outcome.scores)
    return {
        name: estimate([o.scores[name] for o in outcomes if name in o.scores]) for name in names
    }
