/** A document's blocks and chunks, fetched by range. */

import { Pager } from "../api/pager.js";

/** @import { Highlight } from "../markdown/pen.js" */
/** @typedef {{ start: number, end: number }} Range In code points. */
/** @typedef {{ id: string, version?: number | null }} Edition One version of a document. */

// A sheet is one block, of any number of rows. It is drawn in parts of about this many characters.
const TABLE_PART = 8000;
const HEADER_IN_VIEW = 12; // rows; one further down has lost its header off the screen

/** The blocks that overlap a range, each table with only its rows in it.
 * @param {Edition} edition @param {Range} range @param {AbortSignal} signal */
export async function getBlocks(edition, { start, end }, signal) {
  const query = { start, end, cells: true, limit: 1000, version: edition.version };
  /** @type {Pager<Api.Block>} */
  const blocks = new Pager(`/documents/${edition.id}/blocks`, query, signal);
  return blocks.all();
}

/**
 * What is drawn for a range: the blocks, and the parts of long tables, that start in it.
 * @param {Edition} edition @param {Range} range @param {AbortSignal} signal
 * @returns {Promise<{ blocks: Api.Block[], pageBefore: number | null | undefined }>}
 */
export async function blocksStartingIn(edition, range, signal) {
  // A little earlier, to reach over the blank line to the block before.
  const found = await getBlocks(edition, { ...range, start: Math.max(0, range.start - 3) }, signal);
  const parts = await Promise.all(
    found.map((block) => {
      if (block.table) return tablePart(edition, block, block.table, range, signal);
      return block.char_start >= range.start ? block : null;
    }),
  );
  const first = parts.findIndex(Boolean);
  return { blocks: parts.filter((part) => part !== null), pageBefore: found[first - 1]?.page };
}

/** Parts are counted from the table's own start, so that a short table is never cut.
 * @param {Edition} edition @param {Api.Block} block @param {Api.BlockTable} table
 * @param {Range} range @param {AbortSignal} signal @returns {Promise<Api.Block | null>} */
async function tablePart(edition, block, table, range, signal) {
  const nextCut = (/** @type {number} */ offset) => {
    const parts = Math.max(0, Math.ceil((offset - table.char_start) / TABLE_PART));
    return Math.min(table.char_start + parts * TABLE_PART, table.char_end);
  };
  const [start, end] = [nextCut(range.start), nextCut(range.end)];
  if (start >= end) return null;
  if (block.char_start > start || block.char_end < end)
    block = (await getBlocks(edition, { start, end }, signal)).find((b) => b.table) ?? block;
  return rowsStartingIn(block, { start, end });
}

/** A block, or two if it is a table with a quote far down, which then has a header just above it.
 * @param {Api.Block} block @param {Range | undefined} quote */
export function partedAtQuote(block, quote) {
  const rows = block.table?.rows ?? [];
  const quoted = quote ? rows.findIndex((row) => row.char_end > quote.start) : -1;
  if (quoted < HEADER_IN_VIEW + (block.table?.header_rows ?? 0)) return [block];
  const cut = rows[quoted].char_start;
  return [
    rowsStartingIn(block, { start: block.char_start, end: cut }),
    rowsStartingIn(block, { start: cut, end: block.char_end }),
  ].filter((part) => part !== null);
}

/** @param {Api.Block} block @param {Range} range @returns {Api.Block | null} */
function rowsStartingIn(block, { start, end }) {
  const { table } = block;
  if (!table) return null;
  const isOwn = (/** @type {Api.BlockRow} */ row) =>
    row.char_start >= start && row.char_start < end;
  const first = table.rows.find(isOwn);
  if (!first) return null;
  const rows = table.rows.filter((row) => row.row < table.header_rows || isOwn(row));
  const text = [...block.text].slice(first.char_start - block.char_start).join("");
  return {
    ...block,
    text,
    char_start: first.char_start,
    page: first.page,
    table: { ...table, rows },
  };
}

export class ChunkRanges {
  /** @type {Pager<Api.Chunk>} */
  #chunks;

  /** @param {Edition} edition @param {AbortSignal} signal */
  constructor(edition, signal) {
    this.#chunks = new Pager(
      `/documents/${edition.id}/chunks`,
      { limit: 1000, version: edition.version },
      signal,
    );
  }

  /** A highlight for each chunk that overlaps a range.
   * @param {number} start @param {number} end @returns {Promise<Highlight[]>} */
  async highlights(start, end) {
    const chunks = this.#chunks;
    while (!chunks.isComplete && (chunks.items.at(-1)?.char_start ?? 0) < end) await chunks.more();
    return chunks.items
      .filter((chunk) => chunk.char_end > start && chunk.char_start < end)
      .map((chunk) => ({
        start: chunk.char_start,
        end: chunk.char_end,
        kind: chunk.chunk_index % 2 ? "chunk-odd" : "chunk-even",
        label: `${chunk.chunk_index + 1}`,
      }));
  }
}
