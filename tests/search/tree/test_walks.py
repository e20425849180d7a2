"""The walks, priors and verdict cache, on outlines built in memory."""

from types import SimpleNamespace
from uuid import uuid4

import pytest

from app.errors import ModelFailed
from app.search.tree import walks
from app.search.tree.judge import VerdictCache, read_verdicts
from app.search.tree.navigator import spread_verdicts
from app.search.tree.outline import CHILD_SHARE, build_outline

DOCUMENT = uuid4()
BOOK = "a a1 a1x a1y a2 b b1 b1x b1y b2 c c1 c2"


def outline(names=BOOK, **scores):
    """A name is its parent's with one more character. Only the leaves have text."""
    nodes = [
        SimpleNamespace(
            id=name,
            parent_id=name[:-1] or None,
            title=name,
            summary="",
            content_hash=name,
            doc_key=1,
            address=address,
            node_level=len(name),
            body_start=0,
            body_end=0,
        )
        for address, name in enumerate(names.split())
    ]
    by_address = {node.address: scores[node.id] for node in nodes if node.id in scores}
    return build_outline(nodes, by_address, {1: DOCUMENT})


def named(tops):
    return {branch.node.id: branch for top in tops for branch in top.walk()}


class Judge:
    def __init__(self, name="judge", **verdicts):
        self.name, self.verdicts, self.calls = name, verdicts, []

    async def rate(self, query, siblings):
        self.calls.append(" ".join(branch.node.id for branch in siblings))
        return [self.verdicts.get(branch.node.id, 0) for branch in siblings]


async def calls(walk, tops, steps=10, **verdicts):
    judge = Judge(**verdicts)
    await walk(walks.Trail(lambda siblings: judge.rate("", siblings)), tops, steps)
    return judge.calls


def test_a_parent_gains_a_share_of_its_best_childs_score():
    priors = {name: branch.prior for name, branch in named(outline(a1x=8, a1y=2, c=1)).items()}
    expected = {"a1x": 1, "a1y": 0.25, "a1": CHILD_SHARE, "a": CHILD_SHARE**2, "c": 0.125}
    assert {name: prior for name, prior in priors.items() if prior} == expected


@pytest.mark.parametrize("walk", [walks.best_first, walks.mcts])
async def test_a_walk_judges_siblings_together_and_opens_only_what_is_promising(walk):
    assert await calls(walk, outline(), b=0.9, b1=0.9, b1y=1) == ["a b c", "b1 b2", "b1x b1y"]
    assert await calls(walk, outline()) == ["a b c"]
    assert await calls(walk, outline(), steps=2, b=0.9, b1=0.9) == ["a b c", "b1 b2"]


@pytest.mark.parametrize("walk", [walks.best_first, walks.mcts])
async def test_the_prior_decides_between_equal_verdicts(walk):
    assert (await calls(walk, outline(c2=1), a=0.8, c=0.8))[1] == "c1 c2"


async def test_best_first_prefers_the_shallower_of_equals_and_backtracks():
    judged = await calls(walks.best_first, outline(), a=0.9, a1=0.7, c=0.7)
    assert judged == ["a b c", "a1 a2", "c1 c2", "a1x a1y"]


async def test_mcts_explores_a_doubtful_chapter_that_best_first_leaves_shut():
    verdicts = {"a": 0.9, "a1": 0.9, "c": 0.3, "c2": 1}
    assert "c1 c2" not in await calls(walks.best_first, outline(), **verdicts)
    first, again = [await calls(walks.mcts, outline(), **verdicts) for _ in range(2)]
    assert "c1 c2" in first and first == again


async def test_of_very_many_siblings_the_likeliest_are_judged():
    names = [chr(0x4E00 + n) for n in range(100)]
    (judged,) = await calls(walks.best_first, outline(" ".join(names), **{names[-1]: 1}))
    assert len(judged.split()) == walks.MAX_SIBLINGS and judged.endswith(names[-1])


def test_a_verdict_passes_down_only_where_the_walk_stopped():
    at = named(outline())
    chosen = spread_verdicts({at["a"]: 0.1, at["b"]: 0.9, at["c"]: 0.9, at["c1"]: 1, at["c2"]: 0})
    assert chosen.keys() == {"b1x", "b1y", "b2", "c1"} and max(chosen, key=chosen.get) == "c1"


async def test_verdicts_are_cached_by_query_judge_and_content():
    cache, judge, other, (a, b, c) = VerdictCache(), Judge(b=0.7), Judge("other"), outline()
    await cache.rate(judge, "q", [a, b])
    assert await cache.rate(judge, "q", [b, c]) == [0.7, 0]
    await cache.rate(judge, "another", [a])
    await cache.rate(other, "q", [a])
    b.node.content_hash = "edited"
    await cache.rate(judge, "q", [a, b, c])
    assert (judge.calls, other.calls) == (["a b", "c", "a", "b"], ["a"])


async def test_the_cache_forgets_what_was_used_longest_ago():
    cache, judge, (a, b, c) = VerdictCache(size=2), Judge(), outline()
    for branch in (a, b, a, c, a, b):
        await cache.rate(judge, "q", [branch])
    assert judge.calls == ["a", "b", "c", "b"]


@pytest.mark.parametrize(
    ("given", "verdicts"),
    [
        ([0.9, "0.1"], [0.9, 0.1]),
        (0.8, [0.8, 0.8]),
        ({"2": 0.6}, [0, 0.6]),
        ([10, 5], [1, 0.5]),
        ([-1, 1], [0, 1]),
    ],
)
def test_verdicts_are_read_in_the_forms_that_models_give(given, verdicts):
    assert read_verdicts(given, 2) == verdicts


@pytest.mark.parametrize("given", [[0.9], None, "high", [0.5, "nan"], {"x": 1}, [1, 10**400]])
def test_anything_else_is_unusable(given):
    with pytest.raises(ModelFailed, match="one relevance for each"):
        read_verdicts(given, 2)
