"""Two ways to walk an outline with a judge: best first, and Monte Carlo tree search.

In both, a step opens one section and has its subsections judged together.
"""

import heapq
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from app.search.tree.outline import Branch

Rate = Callable[[Sequence[Branch]], Awaitable[list[float]]]

MAX_SIBLINGS = 24  # judged in one call; of more, those with the best priors
ENOUGH_SECTIONS = 5
PRIOR_SHARE = 0.3
DEPTH_PENALTY = 0.02
THRESHOLD = 0.3  # the value below which best-first stops
HOPELESS = 0.1  # the value below which even MCTS does not explore
EXPLORATION = 0.5


@dataclass(slots=True)
class Trail:
    """What a walk has judged, in order. It stays valid if the walk is cut short."""

    rate: Rate
    verdicts: dict[Branch, float] = field(default_factory=dict)

    async def judge(self, siblings: Sequence[Branch]) -> list[Branch]:
        # An only child that holds no text itself, such as a title above all, offers no choice.
        while len(siblings) == 1 and not siblings[0].has_text:
            siblings = siblings[0].children
        likeliest = set(sorted(siblings, key=lambda branch: -branch.prior)[:MAX_SIBLINGS])
        shown = [branch for branch in siblings if branch in likeliest]
        self.verdicts.update(zip(shown, await self.rate(shown), strict=True))
        return shown

    def value(self, branch: Branch) -> float:
        judged = (1 - PRIOR_SHARE) * self.verdicts[branch] + PRIOR_SHARE * branch.prior
        return judged - DEPTH_PENALTY * branch.node.node_level


async def best_first(trail: Trail, tops: Sequence[Branch], steps: int) -> None:
    """Always open the most promising section; stop when none is promising, or enough are found."""
    frontier: list[tuple[float, int, Branch]] = []
    siblings, found = tops, 0
    for _ in range(steps):
        for branch in await trail.judge(siblings):
            heapq.heappush(frontier, (-trail.value(branch), branch.node.address, branch))
        siblings = ()
        while not siblings:
            if not frontier or -frontier[0][0] < THRESHOLD or found >= ENOUGH_SECTIONS:
                return
            siblings = heapq.heappop(frontier)[2].children
            found += not siblings


@dataclass(slots=True)
class _Arm:
    branches: Sequence[Branch]  # those to judge when it is opened
    reward: float
    visits: int = 1
    arms: list["_Arm"] | None = None

    @property
    def is_open_ended(self) -> bool:
        if self.arms is None:
            return bool(self.branches) and self.reward >= HOPELESS
        return any(arm.is_open_ended for arm in self.arms)

    def upper_bound(self, parent_visits: int) -> float:
        """Return its UCB1 (Auer et al., 2002)."""
        bonus = math.sqrt(2 * math.log(parent_visits) / self.visits)
        return self.reward / self.visits + EXPLORATION * bonus


async def mcts(trail: Trail, tops: Sequence[Branch], steps: int) -> None:
    """Open sections by Monte Carlo tree search.

    It is deterministic: a verdict stands in for the random playout, and ties go to the first.
    """
    root = _Arm(tops, reward=1)
    for _ in range(steps):
        if not root.is_open_ended:
            return
        path = [root]
        while (arms := path[-1].arms) is not None:
            visits = path[-1].visits
            open_arms = (arm for arm in arms if arm.is_open_ended)
            path.append(max(open_arms, key=lambda arm: arm.upper_bound(visits)))
        judged = await trail.judge(path[-1].branches)
        path[-1].arms = [_Arm(branch.children, trail.value(branch)) for branch in judged]
        reward = max(map(trail.value, judged))
        for arm in path:
            arm.reward += reward
            arm.visits += 1
