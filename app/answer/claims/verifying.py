"""Have the chat model verify the sentences that the rules let through."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from app.answer.claims.review import Finding
from app.answer.context import Context, render_context
from app.errors import ModelFailed
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Prompt, data
from app.inference.replies import UNUSABLE

_INSTRUCTIONS = (
    "Verify each numbered sentence of an answer against the sources that it cites, and against "
    "nothing else. A sentence is supported if they state it, in any wording or language, or if it "
    "follows from their figures by correct arithmetic. It is not if it adds anything, or changes a "
    "figure, a unit, a period, a subject, a condition or a negation. Give a verdict on every "
    'sentence. The form is {"verdicts": [{"sentence": 1, "supported": true}]}.'
)


class _Verdict(BaseModel):
    sentence: int
    supported: bool


class _Reply(BaseModel):
    verdicts: list[_Verdict]


async def verify(
    chat: Chat, meter: Meter, question: str, findings: Sequence[Finding], context: Context
) -> list[Finding]:
    """Return the findings, with those that the model rejects unsupported. Raise ModelFailed.

    It cannot clear a sentence that the rules have flagged, since it is the one that wrote it.
    """
    passed = [
        f for f in findings if f.is_supported or (f.is_supported is None and f.lines and f.cites)
    ]
    if not passed:
        return list(findings)
    reply = await chat.json(_prompt(question, passed, context), meter, _Reply)
    verdicts = {verdict.sentence: verdict.supported for verdict in reply.verdicts}
    if not verdicts.keys() >= set(range(1, len(passed) + 1)):
        raise ModelFailed("The model did not give a verdict on every sentence.", code=UNUSABLE)
    rejected = [finding for n, finding in enumerate(passed, start=1) if not verdicts[n]]
    return [
        replace(f, is_supported=False, cites=f.sentence.cited) if f in rejected else f
        for f in findings
    ]


def _prompt(question: str, findings: Sequence[Finding], context: Context) -> Prompt:
    """Word the request. Only the cited sources are shown, so they are numbered anew."""
    cited = sorted({n for f in findings for n in f.cites if 0 < n <= len(context.sources)})
    sources = render_context([context.sources[n - 1] for n in cited], context.metadata)
    claims = (
        data(
            finding.sentence.claim,
            sentence=n,
            cites=", ".join(str(cited.index(c) + 1) for c in finding.cites if c in cited),
        )
        for n, finding in enumerate(findings, start=1)
    )
    material = "\n".join((sources, data(question, kind="question"), *claims))
    return Prompt.for_json("verify", _INSTRUCTIONS, material)
