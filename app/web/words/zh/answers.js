/** An answer, and its sources, in Chinese. */

/** @type {typeof import("../en/answers.js").answers} */
export const answers = {
  answer: {
    unsupported: "带波浪线的句子在来源中找不到依据。",
    grades: { nearest: "没有答案", nothing: "没有相关内容" },
    seeNearest: "查看这段原文",
    nothingHelp: "可以换个说法，或扩大检索范围。",
    steps: (n) => `${n} 个步骤`,
    tools: {
      search: "检索",
      find: "查找",
      list_documents: "列出文档",
      get_outline: "阅读目录",
      read_section: "阅读章节",
      read_pages: "阅读页面",
      calculate: "计算",
    },
    computed: "计算过程",
    fromQuestion: "（来自问题）",
    copyAnswer: "复制回答",
    modes: {
      rag: "由模型根据以上来源作答",
      extractive: "摘自文档原文",
      chat: "普通对话，未检索文档",
    },
  },

  source: {
    title: "出处",
    open: "在文档中打开",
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
