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
    readOnly: "只读",
    signOut: (name) => `退出（${name}）`,
  },
};
