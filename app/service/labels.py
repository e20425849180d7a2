"""Say what the ids of a scope stand for, so that a client can show it and see what is gone."""

from dataclasses import replace

from app.runtime import Runtime
from app.service.access import Caller
from app.service.reopening import reopening
from app.store.labels import label_documents, label_sections, label_tables
from app.store.scope import require_open
from mulu.types import Labels, LabelsRequest


@reopening
async def get_labels(runtime: Runtime, caller: Caller, request: LabelsRequest) -> Labels:
    scope = replace(caller.access, as_of=request.as_of, version=request.version)
    parts = [*request.node_ids, *request.table_ids]
    documents = await runtime.database.run(
        lambda connection: label_documents(connection, scope, request.document_ids, parts)
    )
    if not parts:  # which spares opening any version
        return Labels(documents=documents, sections=[], tables=[])
    scope = replace(scope, document_ids=tuple(document.id for document in documents))
    await runtime.history.open(scope, to_search=False)
    async with runtime.database.reading() as connection:
        await require_open(connection, scope)
        sections = await label_sections(connection, scope, request.node_ids)
        tables = await label_tables(connection, scope, request.table_ids)
    return Labels(documents=documents, sections=sections, tables=tables)
