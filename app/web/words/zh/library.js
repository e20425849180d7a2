/** The library and its collections, in Chinese. */

/** @type {typeof import("../en/library.js").library} */
export const library = {
  collection: { label: "集合", all: "全部集合", create: "新建集合", name: "名称" },

  library: {
    add: "添加文件",
    addExamples: "试用示例手册",
    filter: "按名称筛选",
    statusLabel: "状态",
    anyStatus: "全部状态",
    empty: "还没有文档",
    emptyHelp: (limit) =>
      `把 PDF、Word、Excel、PowerPoint、EPUB、Markdown、网页、邮件或 zip 压缩包拖到这里，每个不超过 ${limit} MB。Mulu 会保留文档的目录，回答时注明章节和页码。`,
    emptyReadOnly: "你的密钥只能阅读，不能添加文件。",
    noMatch: "没有符合条件的文档",
    dropInto: (name) => `把文件或文件夹拖到本页，即可添加到“${name}”`,
    waiting: "等待上传",
    uploading: "上传中",
    notAdded: "未添加",
    alreadyThere: "集合中已有的文件没有重复添加。",
    updateFailed: "更新失败",
    dismiss: "移除",
    cancelIndexing: "停止索引",
    tooLarge: (limit) => `文件超过了 ${limit} MB 的上限。请拆分文件，或调高 MULU_MAX_UPLOAD_MB。`,
    deleteTitle: "删除这份文档？",
    deleteWarning: (name) => `“${name}”及其索引和目录修正都将被删除，且无法恢复。`,
  },
};
