/** Tables, in Chinese. */

const figure = (/** @type {number} */ count) => count.toLocaleString("zh");

/** @type {typeof import("../en/tables.js").tables} */
export const tables = {
  table: {
    title: "表格",
    name: "表格",
    unit: (unit) => `单位：${unit}`,
    formats: { csv: "CSV", xlsx: "Excel" },
    save: (format) => `将整张表格下载为 ${format}`,
    continued: "（与上方合并）",
    needsReindex: "运行“mulu reindex”后可显示合并单元格并下载。",
    inDoubt: "这张表格的行列可能识别有误，请对照原文件核实。",
    open: "排序筛选",
    ask: "就此表提问",
    askBriefly: "提问",

    all: "全部表格",
    none: "这份文档没有表格",
    numbered: (number) => `第 ${number} 张表`,
    toCheck: "待核实",
    size: (rows, columns) => `${figure(rows)} 行 ${figure(columns)} 列`,
    back: "返回文档",
    version: (number) => `第 ${number} 版`,
    noDocument: "这份文档已不存在",
    noTable: "这张表格已有改动，或已不存在",
    noVersion: "这个版本没有保留",
    tooLarge: "表格太大，无法在此显示，请下载查看。",
    notWhole: "工作表没有读完，这里只有靠前的行。",

    row: "行号",
    group: "分组",
    column: (number) => `第 ${number} 列`,
    sortBy: (column) => `按“${column}”排序`,
    filterHints: {
      text: "筛选行",
      boolean: "筛选行",
      number: "例如 > 100",
      date: "例如 >= 2024-03",
    },
    filterIn: "要筛选的列",
    anyColumn: "任意列",
    rows: (count) => `共 ${figure(count)} 行`,
    matching: (count, all) => `${figure(all)} 行中有 ${figure(count)} 行符合`,
    totals: (count) => `另有 ${figure(count)} 行合计`,
    totalsApart: "以下是原文件的合计，并非按所示各行算出",
    shared: (count) => `（${figure(count)} 行共用）`,
    mixedUnits: (column, units) =>
      `“${column}”中的数字单位不一（${units.join("、")}），比较时未作换算。`,
    noneMatch: "没有符合的行",
    howToCompare: "要比较大小，请先选择数字列或日期列，再输入 >100 或 >=2024-03 这样的条件。",
    reset: "恢复原样",
    saveShown: "下载这些行",
    selection: "所选行",

    pages: "表格分页",
    pageOf: (page, last) => `第 ${figure(page)} / ${figure(last)} 页`,
    firstPage: "第一页",
    previousPage: "上一页",
    nextPage: "下一页",
    lastPage: "最后一页",
  },
};
