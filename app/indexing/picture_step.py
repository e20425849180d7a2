"""Read the pictures that a first reading left for later, to be searchable sooner."""

import time
from dataclasses import replace
from functools import partial
from uuid import uuid4

from app.indexing.parsing import read_picture
from app.indexing.parts import Parts, TurnOver
from app.indexing.pending import queue_enriched
from app.store import images, revisions
from app.store.documents import Document, Progress, set_progress
from app.store.jobs import Job


async def read_pictures(parts: Parts, job: Job, document: Document, deadline: float) -> None:
    """Ends by handing the job to a new revision, whose reading puts the texts in their figures."""
    async with parts.fenced(job) as outbox:
        waiting = await images.list_image_ids(outbox.connection, document.id, awaiting_ocr=True)
        done = len(await images.picture_texts(outbox.connection, document.id))
    total = done + len(waiting)
    for image_id in waiting if parts.settings.ocr else ():
        async with parts.fenced(job) as outbox:
            await set_progress(outbox.connection, document.id, Progress("pictures", done, total))
            image = await images.get_image(outbox.connection, document.id, image_id)
        text = await parts.sandbox.run(partial(read_picture, image))
        async with parts.fenced(job) as outbox:
            await images.save_picture_text(outbox.connection, document.id, image_id, text)
        if (done := done + 1) < total and time.monotonic() > deadline:
            raise TurnOver
    async with parts.fenced(job) as outbox:
        revision = await revisions.get_revision(outbox.connection, document.require_live())
        await queue_enriched(outbox, document, replace(revision, id=uuid4(), reread=True))
