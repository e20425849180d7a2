/** Versions, and corrections of the outline, in Chinese. */

/** @type {typeof import("../en/versions.js").versions} */
export const versions = {
  edit: {
    start: "修正目录",
    help: "选择章节来调整，或把正文段落设为标题。",
    rename: "重命名",
    title: "标题",
    promote: "升一级",
    demote: "降一级",
    makeBody: "改为正文",
    makeHeading: "设为标题",
    reset: "重置",
    resetTitle: "重置目录？",
    resetWarning: "所有修正都将被撤销，目录恢复为从文件中解析出的样子。",
  },

  version: {
    upload: "上传新版",
    number: (version) => `第 ${version} 版`,
    live: (version) => `第 ${version} 版已可检索。`,
    inForce: (version) => `这是第 ${version} 版，现行有效。`,
    notInForce: (version) => `这是第 ${version} 版，不是现行版本。`,
    notKept: (version) => `第 ${version} 版未保留，现显示其他版本。`,
    readOnly: "它不是最新上传的版本，只能阅读。",
    openNewest: "打开最新版",
    same: "这个文件与当前版本相同。",
    oldServes: "当前版本未受影响，仍可检索。",
    lastChanges: "最近一次变更",
    added: "新增",
    changed: "修改",
    removed: "删除",
    noSections: "各章节的正文都没有变化。",
    chunks: (fresh, reused) => `重新索引 ${fresh} 个分块，沿用 ${reused} 个。`,
  },
};
