/** The page's words in Chinese. */

import { answers } from "./zh/answers.js";
import { ask } from "./zh/ask.js";
import { codes } from "./zh/codes.js";
import { document } from "./zh/document.js";
import { keys } from "./zh/keys.js";
import { library } from "./zh/library.js";
import { references } from "./zh/references.js";
import { search } from "./zh/search.js";
import { tables } from "./zh/tables.js";
import { versions } from "./zh/versions.js";

/** @type {typeof import("./en.js").en} */
export const zh = {
  locale: "zh-CN",
  otherLanguage: "EN",
  lightTheme: "浅色主题",
  darkTheme: "深色主题",
  cancel: "取消",
  close: "关闭",
  copy: "复制",
  copied: "已复制",
  delete: "删除",
  loading: "加载中…",
  retry: "重试",
  save: "保存",
  offline: "与 Mulu 的连接已断开，正在重连…",
  unexpected: "页面出错了，请刷新后重试。",
  page: (span) => `第 ${span} 页`,
  rows: (span) => `第 ${span} 行`,
  pages: (count) => `${count} 页`,
  documents: (count) => `${count.toLocaleString("zh")} 份文档`,

  nav: { library: "文档库", ask: "问答", search: "检索" },
  status: {
    queued: "排队中",
    indexing: "索引中",
    ready: "就绪",
    partial: "部分就绪",
    failed: "失败",
  },
  stages: {
    reading: "解析中",
    embedding: "向量化",
    pictures: "识别图片",
    summarising: "生成摘要",
  },
  strategies: {
    hybrid: "混合检索",
    vector: "仅向量",
    bm25: "仅关键词",
    best_first: "树搜索：最佳优先",
    mcts: "树搜索：蒙特卡洛",
    llm: "树搜索：模型选择",
  },
  codes,

  ...keys,
  ...library,
  ...document,
  ...tables,
  ...references,
  ...versions,
  ...ask,
  ...answers,
  ...search,
};
