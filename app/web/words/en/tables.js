/** Tables, in English. */

/** @import { OfText } from "../language.js" */

export const tables = {
  table: {
    name: "table",
    /** @type {OfText} */
    unit: (unit) => `Unit: ${unit}`,
    formats: { csv: "CSV", xlsx: "Excel" },
    /** @type {OfText} */
    save: (format) => `Download the whole table as ${format}`,
    continued: "(merged with rows above)",
    needsReindex: "Run “mulu reindex” for merged cells and downloads.",
  },
};
