/** Tables, in Chinese. */

/** @type {typeof import("../en/tables.js").tables} */
export const tables = {
  table: {
    name: "表格",
    unit: (unit) => `单位：${unit}`,
    formats: { csv: "CSV", xlsx: "Excel" },
    save: (format) => `将整张表格下载为 ${format}`,
    continued: "（与上方合并）",
    needsReindex: "运行“mulu reindex”后可显示合并单元格并下载。",
  },
};
