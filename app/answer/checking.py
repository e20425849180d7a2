"""Check a draft against its sources, and give each citation its quote and pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.answer import extractive
from app.answer.caveats import caveats
from app.answer.citing import with_pages
from app.answer.claims.marking import Marked, mark
from app.answer.claims.review import Finding, Review, Reviewer
from app.answer.claims.values import standing_computation, standing_short_answer
from app.answer.claims.verifying import verify
from app.answer.context import Context
from app.answer.declining import MODEL_FOUND_NONE, Refusal
from app.answer.drafting import Draft
from app.answer.evidence import Evidence
from app.answer.listing import Listing
from app.answer.matching import Matcher
from app.answer.pictures import without_images
from app.answer.reply import Answer, Reset, Text
from app.answer.sources import Source, load_sources
from app.errors import ModelFailed, Notice
from app.inference.chat import Chat
from app.store.database import Database
from mulu.types import AnswerMode

_UNSUPPORTED = Notice(
    "answer_unsupported",
    "The sources support nothing that the chat model wrote, so it is left out.",
)


@dataclass(frozen=True, slots=True)
class Checker:
    database: Database
    matcher: Matcher
    verifier: Chat | None  # with MULU_LLM_VERIFY

    async def check(self, draft: Draft, evidence: Evidence, context: Context) -> list[Reset | Text]:
        """Make the draft final, and return the events that bring the client's text up to date."""
        if not _is_written_from_sources(draft):
            return []
        sent, text = draft.text, without_images(draft.text or draft.withheld)
        is_cut = any(notice.code == "answer_cut_short" for notice in draft.notices)
        sources, review = await self._review(text, draft, evidence, context, is_cut=is_cut)
        findings = await self._verified(review.findings, draft, evidence, context)
        reason, listing = _reason_to_decline(findings), evidence.listing
        if reason is _UNSUPPORTED and listing and _is_numbered_alike(listing, context):
            _list_instead(draft, listing)
        elif reason:
            _decline(
                draft, await extractive.nearest_passage(self.matcher, evidence, reason), reason
            )
        else:
            _accept(draft, mark(text, findings, sources), findings, review)
        if draft.text.startswith(sent):
            return [Text(draft.text[len(sent) :])] if draft.text != sent else []
        return [Reset(), Text(draft.text)]

    async def check_stopped(self, draft: Draft, evidence: Evidence, context: Context) -> None:
        """Check what a client was shown before it left. Its words stay, supported or not."""
        if _is_written_from_sources(draft) and draft.text and not draft.is_checked:
            sources, review = await self._review(draft.text, draft, evidence, context, is_cut=True)
            _accept(draft, mark(draft.text, review.findings, sources), review.findings, review)

    async def finish(self, draft: Draft) -> Answer:
        """Return the answer that a checked draft has come to."""
        async with self.database.connection() as connection:
            citations = [await with_pages(connection, citation) for citation in draft.citations]
            nearest = draft.refusal.nearest if draft.refusal else None
            nearest = await with_pages(connection, nearest) if nearest else None
            draft.notices += await caveats(connection, citations)
        return Answer(
            draft.text,
            draft.mode,
            tuple(citations),
            tuple(draft.unsupported),
            draft.meter.usage,
            tuple(draft.notices),
            nearest,
            draft.short_answer,
            draft.computation,
            tuple(draft.steps),
            tuple(dict.fromkeys(draft.compared)),
        )

    async def _review(
        self, text: str, draft: Draft, evidence: Evidence, context: Context, *, is_cut: bool
    ) -> tuple[Sequence[Source], Review]:
        sources = await load_sources(self.database, context.sources, metadata=context.metadata)
        matcher = self.matcher.remembering()  # several sentences are compared with one line
        reviewer = Reviewer(sources, matcher.tokenizer, matcher.closeness, draft.calculations)
        review = await reviewer.review(text, evidence.question, draft.computation, is_cut=is_cut)
        return sources, review

    async def _verified(
        self, findings: Sequence[Finding], draft: Draft, evidence: Evidence, context: Context
    ) -> Sequence[Finding]:
        if self.verifier is None:
            return findings
        try:
            return await verify(self.verifier, draft.meter, evidence.question, findings, context)
        except ModelFailed as error:
            message = f"The answer was checked by rules alone. {error}"
            draft.notices.append(Notice("verify_failed", message))
            return findings


def _is_written_from_sources(draft: Draft) -> bool:
    return draft.mode is AnswerMode.RAG and not draft.refusal


def _reason_to_decline(findings: Sequence[Finding]) -> Notice | None:
    """Return why an answer cannot stand, if no sentence of it is supported.

    One that asserts nothing to check, such as "Yes [1]", stands if it cites a source.
    """
    verdicts = {finding.is_supported for finding in findings}
    if True in verdicts:
        return None
    if False in verdicts:
        return _UNSUPPORTED
    if any(finding.sentence.admits_a_gap for finding in findings):
        return MODEL_FOUND_NONE
    return None if any(f.cites and f.sentence.claim for f in findings) else _UNSUPPORTED


def _decline(draft: Draft, refusal: Refusal, reason: Notice) -> None:
    if draft.text and reason is _UNSUPPORTED and refusal.reason is not reason:
        draft.notices.append(reason)  # text was sent, and the client is owed why it goes
    draft.reset()
    draft.refuse(refusal)


def _is_numbered_alike(listing: Listing, context: Context) -> bool:
    return [*context.sources[: len(listing.sources)]] == [*listing.sources] and not listing.refusal


def _list_instead(draft: Draft, listing: Listing) -> None:
    """Give the list that the model was to word, which needs no check."""
    draft.text, draft.withheld, draft.citations = listing.text, "", listing.citations
    draft.mode, draft.short_answer, draft.computation = AnswerMode.EXTRACTIVE, None, None
    draft.notices.append(_UNSUPPORTED)


def _accept(draft: Draft, marked: Marked, findings: Sequence[Finding], review: Review) -> None:
    draft.text, draft.withheld, draft.is_checked = marked.text, "", True
    draft.citations, draft.unsupported = marked.citations, marked.unsupported
    draft.short_answer = standing_short_answer(draft.short_answer, findings)
    draft.computation = standing_computation(review.worked, findings)
    for sentence in marked.unsupported:
        message = f"The sources do not support this sentence: {sentence.text}"
        draft.notices.append(Notice("unsupported_sentence", message))
    if not marked.citations:
        draft.notices.append(Notice("no_citations", "The answer cites no source."))
