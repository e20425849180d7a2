"""Read the pictures that a first reading left for later, to be searchable sooner."""

import time
from functools import partial

from app.indexing.findings import OUT_OF_TIME, Additions, Findings
from app.indexing.lease import Lease
from app.indexing.parsing import read_picture
from app.sandbox.pool import Sandbox
from app.store import images
from app.store.documents import Progress
from app.store.statuses import set_progress


async def read_pictures(lease: Lease, sandbox: Sandbox, deadline: float, *, ocr: bool) -> Findings:
    """Store each waiting picture's text, for the next reading of the file to put in its figure.

    If ``ocr`` has been switched off meanwhile, that reading says why the pictures were not read.
    """
    document_id = lease.job.document_id
    async with lease.transaction() as outbox:
        waiting = await images.list_image_ids(outbox.connection, document_id, awaiting_ocr=True)
        done = len(await images.picture_texts(outbox.connection, document_id))
    total = done + len(waiting)
    for image_id in waiting if ocr else ():
        async with lease.transaction() as outbox:
            await set_progress(outbox.connection, document_id, Progress("pictures", done, total))
            image = await images.get_image(outbox.connection, document_id, image_id)
        text = await sandbox.run(partial(read_picture, image))
        async with lease.transaction() as outbox:
            await images.save_picture_text(outbox.connection, document_id, image_id, text)
        if (done := done + 1) < total and time.monotonic() > deadline:
            return OUT_OF_TIME
    return Findings(Additions(picture_texts=True))
