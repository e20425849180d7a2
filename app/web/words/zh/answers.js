/** An answer, and its sources, in Chinese. */

/** @type {typeof import("../en/answers.js").answers} */
export const answers = {
  answer: {
    unsupported: "带波浪线的句子在来源中找不到依据。",
    grades: { nearest: "没有答案", nothing: "没有相关内容" },
    findings: {
      none_found: "没有找到",
      no_change: "没有找到变化",
      version_not_kept: "没有这个版本",
    },
    seeNearest: "查看这段原文",
    nothingHelp: "可以换个说法，或扩大检索范围。",
    steps: (n) => `模型用了 ${n} 个步骤`,
    tools: {
      search: ["检索", (n) => `找到 ${n} 段`],
      find: ["查找", (n) => `出现 ${n} 处`],
      links: ["追踪引用", (n) => `${n} 处引用`],
      diff_versions: ["比较版本", (n) => `${n} 处差异`],
      get_outline: ["阅读目录", (n) => `${n} 个章节`],
      read_section: ["阅读章节", (n) => `${n} 字`],
      read_pages: ["阅读页面", (n) => `共 ${n} 页`],
      list_tables: ["列出表格", (n) => `${n} 张表格`],
      query_tables: ["查询表格", (n) => `得到 ${n} 行`],
      calculate: ["计算"],
    },
    stepFailed: (cause) => `未成功：${cause}`,
    computed: "计算过程",
    operations: { count: "计数 ", sum: "合计 ", max: "最大值 ", min: "最小值 ", list: "列出 " },
    queried: "查询语句",
    rows: (n) => `${n.toLocaleString("zh")} 行`,
    moreRows: (n) => `另有 ${n} 行`,
    fromQuestion: "来自问题",
    sources: (n) => `${n} 处来源`,
    someStale: "部分原文已变动",
    redline: (from, to) => `对比第 ${from} 版与第 ${to} 版`,
    copyAnswer: "复制回答",
    modes: {
      rag: "由模型根据以上来源作答",
      computed: "根据文档中的表格算出",
      extractive: "摘自文档原文",
      chat: "普通对话，未检索文档",
    },
  },

  source: {
    title: "出处",
    open: "在文档中打开",
    openTable: "打开完整表格",
    seeChanges: "查看改动",
    page: "原页",
    text: "正文",
    version: (n) => `第 ${n} 版`,
    replaced: (n) => `这份文档后来有过修改。这是当时引用的第 ${n} 版。`,
    notInForce: (n) => `这是第 ${n} 版，不是现行版本。`,
    state: { changed: "原文已修改", deleted: "原文已删除" },
    stale: {
      changed: "这份文档后来有过修改。当时的原文是：",
      deleted: "这份文档已被删除。当时的原文是：",
    },
  },
};
