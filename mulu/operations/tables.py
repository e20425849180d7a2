"""Read a document's tables, and query them."""

from collections.abc import AsyncGenerator, Mapping
from typing import Literal

from mulu.api import Call, Id, route
from mulu.operations.base import OperationGroup, fields_of
from mulu.types import Listing, QueryResult, Table, TableCells, TableGrid


class TableOperations(OperationGroup):
    def tables(self, document_id: Id, *, version: int | None = None) -> AsyncGenerator[Table]:
        """Yield the tables, in reading order, without their cells."""
        return self._api.items(
            Listing[Table], route("documents", document_id, "tables"), version=version
        )

    async def table(
        self,
        document_id: Id,
        table_id: Id,
        *,
        start: int | None = None,
        end: int | None = None,
        version: int | None = None,
    ) -> TableCells:
        """Return a table with its cells: all, or the header and the rows in a range of the text."""
        path = route("documents", document_id, "tables", table_id)
        return await self._api.get(TableCells, path, start=start, end=end, version=version)

    async def table_grid(
        self, document_id: Id, table_id: Id, *, version: int | None = None
    ) -> TableGrid:
        """Return a whole table by its columns: for each, one text and one value a row."""
        path = route("documents", document_id, "tables", table_id, "grid")
        return await self._api.get(TableGrid, path, version=version)

    async def table_file(
        self,
        document_id: Id,
        table_id: Id,
        format: Literal["csv", "xlsx"] = "csv",
        *,
        version: int | None = None,
    ) -> bytes:
        """Return a table as a CSV file or a workbook."""
        path = route("documents", document_id, "tables", table_id)
        return (
            await self._api.send(Call("GET", path, {"format": format, "version": version}))
        ).content

    async def query_tables(
        self,
        sql: str,
        tables: Mapping[str, Id],
        *,
        limit: int | None = None,
        document_id: Id | None = None,
        version: int | None = None,
    ) -> QueryResult:
        """Run one SELECT. `tables` gives each table's id by the name that the SQL calls it.

        For the tables of an earlier version, give their `document_id` and that `version`.
        """
        body = fields_of(locals())
        return await self._api.fetch(QueryResult, Call("POST", route("tables", "query"), json=body))
