/** A document's blocks and chunks, fetched by range. */

import { Pager } from "../api/pager.js";
import { isRule } from "../markdown/table.js";

/** @import { Mark } from "../markdown/pen.js" */
/** @typedef {Api.Block & { header?: string }} Piece A block, or some rows of a long table. */

const TABLE_PIECE_ROWS = 100;

export class TextSource {
  #id;
  #signal;
  /** The long table that was fetched last, since many ranges may lie within it. @type {Piece[]} */
  #table = [];
  /** @type {Pager<Api.Chunk>} */
  #chunks;

  /** @param {string} documentId @param {AbortSignal} signal */
  constructor(documentId, signal) {
    this.#id = documentId;
    this.#signal = signal;
    this.#chunks = new Pager(`/documents/${documentId}/chunks`, { limit: 1000 }, signal);
  }

  /** What overlaps a range. @param {number} start @param {number} end @returns {Promise<Piece[]>} */
  async pieces(start, end) {
    const known = this.#table;
    const isKnown =
      known.length && known[0].char_start <= start && end <= known[known.length - 1].char_end;
    const pieces = isKnown ? known : await this.#fetch(start, end);
    return pieces.filter(
      (p) => (p.char_end > start || p.char_start === start) && p.char_start < end,
    );
  }

  /** @param {number} start @param {number} end @returns {Promise<Mark[]>} */
  async chunkMarks(start, end) {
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

  /** @param {number} start @param {number} end */
  async #fetch(start, end) {
    /** @type {Pager<Api.Block>} */
    const blocks = new Pager(
      `/documents/${this.#id}/blocks`,
      { start, end, limit: 1000 },
      this.#signal,
    );
    while (!blocks.isComplete) await blocks.more();
    return blocks.items.flatMap((block) => {
      const pieces = block.kind === "table" ? cutTable(block) : [block];
      if (pieces.length > 1) this.#table = pieces;
      return pieces;
    });
  }
}

/** A sheet is one block, of any number of rows. @param {Api.Block} block @returns {Piece[]} */
function cutTable(block) {
  const lines = block.text.split("\n");
  if (!isRule({ text: lines[1] ?? "", start: 0 })) return [block];
  const pieces = [];
  let char_start = block.char_start;
  for (
    let from = 0, to = 2 + TABLE_PIECE_ROWS;
    from < lines.length;
    from = to, to += TABLE_PIECE_ROWS
  ) {
    const text = lines.slice(from, to).join("\n");
    const char_end = char_start + [...text].length;
    const rows = [...block.rows.slice(0, 1), ...block.rows.slice(Math.max(1, from - 1), to - 1)];
    pieces.push({
      ...block,
      text,
      char_start,
      char_end,
      rows,
      header: from ? lines[0] : undefined,
    });
    char_start = char_end + 1;
  }
  return pieces;
}
