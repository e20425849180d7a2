"""How much a chat model is shown: as configured, or less once it has refused that much."""

import logging
import time

from app.config import Settings

log = logging.getLogger(__name__)

SMALLEST_BUDGET = 800  # the longest chunk, by default
MAX_SHRINKS = 4  # halvings for one answer, which take the default budget to the smallest
REMEMBERED_SECONDS = 3600  # after which the model may have been given a larger context


def with_labels(budget: int) -> int:
    """Return the most that sources may take with their labels, headers, summaries and metadata."""
    return budget + budget // 2


def history_room(budget: int) -> int:
    """Return the most that earlier messages may take beside the sources."""
    return budget // 3


def halved(budget: int, source_text: int, history: int) -> int:
    """Return a budget that halves a refused prompt, which may not have filled its own."""
    return max(min(budget, max(source_text, 3 * history)) // 2, min(budget, SMALLEST_BUDGET))


class Budgets:
    """The characters of source text that each chat model takes."""

    def __init__(self, settings: Settings) -> None:
        self._default_id = settings.llm_model
        self._usual = settings.context_chars
        self._own = {name: model.context_chars for name, model in settings.chat_models().items()}
        self._lowered: dict[str | None, tuple[int, float]] = {}

    def of(self, model_id: str | None) -> int:
        model_id = model_id or self._default_id
        budget, until = self._lowered.get(model_id, (0, 0))
        if time.monotonic() < until:
            return budget
        return self._own.get(model_id or "") or self._usual

    def lower(self, model_id: str | None, budget: int) -> None:
        """Keep to a smaller budget for a while."""
        model_id = model_id or self._default_id
        if budget < self.of(model_id):
            log.warning("%s refused a prompt as too long. Its budget is now %d.", model_id, budget)
            self._lowered[model_id] = budget, time.monotonic() + REMEMBERED_SECONDS
