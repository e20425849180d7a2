/** Signing in, and the admin's keys, in Chinese. */

/** @type {typeof import("../en/keys.js").keys} */
export const keys = {
  key: {
    title: "请输入密钥",
    help: "访问这个文档库需要 API 密钥，可向管理员申请。",
    label: "API 密钥",
    remember: "在这台设备上记住",
    submit: "继续",
    wrong: "密钥不正确，或已被吊销。",
    revoked: "你的密钥已被吊销或更换，因此已退出登录。请向管理员申请新的密钥。",
    readOnly: "只读",
    signOut: (name) => `退出（${name}）`,
    leave: "退出",
    leaveTitle: "文件还在上传，仍要退出吗？",
    unsent: (count) => `有 ${count} 个文件可能无法添加。`,
  },

  keys: {
    title: "密钥",
    help: "每个密钥供一个人或一个程序使用，只能访问你指定的集合。",
    adminOnly: "只有管理员可以管理密钥",
    noAdminKey: "这个文档库还没有管理员密钥",
    noAdminKeyHelp:
      "目前任何能访问它的人都是管理员，签发密钥也无法限制访问。请先设置管理员密钥，再重启 Mulu：",
    none: "尚未签发密钥",
    issue: "签发密钥",
    submit: "签发",
    name: "使用者或用途",
    collections: "集合",
    otherCollections: "尚未建立的集合，每行一个",
    needsCollection: "请至少勾选或填写一个集合。",
    access: "权限",
    may: { read: "阅读、检索和提问", write: "还可以添加、修改和删除" },
    accessTags: { read: "只读", write: "读写" },
    issued: (name) => `“${name}”的密钥`,
    shownOnce: "请立即复制，关闭后无法再次查看。",
    issuedOn: (date) => `签发于 ${date}`,
    revokedOn: (date) => `吊销于 ${date}`,
    conversations: (count) => `${count} 个对话`,
    revoke: "吊销",
    revokeTitle: (name) => `吊销“${name}”的密钥？`,
    revokeWarning: "密钥将立即失效。用它进行的对话仍会保留，可另行删除。",
    deleteConversations: "删除其对话",
    deleteTitle: (name) => `删除“${name}”的对话？`,
    deleteWarning: "这些对话及其中的引文将被删除，且无法恢复。",
  },
};
