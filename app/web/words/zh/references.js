/** References, and finding words in a document, in Chinese. */

/** @type {typeof import("../en/references.js").references} */
export const references = {
  references: {
    preview: "引用内容预览",
    backTo: (place) => `返回 ${place}`,
    stayHere: "留在此处",
    citedBy: (count) => `被引 ${count} 处`,
    citing: "以下位置引用了此处",
    words: (text) => `“${text}”`,
    showMore: "显示更多",
    outside: "所引文件不在文档库中",
    broken: "引用已失效",
    leadsNowhere: "这处引用已失效：所引文件中没有这一部分。",
    partlyBroken: "这处引用所指的内容有一部分不存在。",
    brokenList: "失效的引用",
    brokenCount: (count) => `有 ${count} 处引用所指的条款、章节或表格不存在。`,
    noneBroken: "未发现失效的引用。",
    outsideNotListed: "指向文档库以外文件的引用无法核对，不在此列。",
  },

  find: {
    open: "查找",
    label: "在本文档中查找",
    next: "下一处",
    previous: "上一处",
    list: "全部结果",
    close: "关闭查找",
    none: "未找到",
    firstRowsOnly: "较长的工作表只能查找靠前的行。",
    filterInstead: "筛选整张表格",
    count: (total) => `共 ${total} 处`,
    position: (nth, total) => `${nth} / ${total}`,
  },
};
