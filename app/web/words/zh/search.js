/** Search, in Chinese. */

/** @type {typeof import("../en/search.js").search} */
export const search = {
  search: {
    query: "检索词",
    placeholder: "检索文档…",
    welcome: "看清每条结果的来由",
    welcomeHelp: "每条结果都标出匹配的词并说明排名原因，目录树会点亮检索所路由到的章节。",
    rerank: "重排序",
    nothingTicked: "未勾选任何文档，没有可检索的内容。",
    nothing: "没有找到结果",
    tally: (hits, strategy, calls) =>
      [`${hits} 条结果`, strategy, calls && `调用模型 ${calls} 次`].filter(Boolean).join(" · "),
    relevance: "相关度",
    relevanceHelp: "取值 0 到 1。高于 0.5 时，这个分块多半能回答问题。",
    signals: {
      vector_score: ["向量", "分块与问题在语义上的接近程度（余弦）"],
      keyword_score: ["关键词", "分块与问题的用词匹配程度（BM25）"],
      node_score: ["节点", "所在章节的匹配程度，括号内是由此获得的加分"],
      exact_bonus: ["精确匹配", "命中所问的标题、条款、代码或原话时的加分"],
      fused_score: ["融合", "各项融合后的得分，决定结果的顺序"],
      rerank_score: ["重排序", "重排序模型给出的得分"],
    },
    reasons: {
      bonus: (kinds, bonus) => `精确匹配：${kinds.join("，且")}（+${bonus}）。`,
      exact: {
        title: "位于所问的标题之下",
        clause: "正是所问的条款或章节",
        code: "含有所问的代码",
        phrase: "含有引号中的原话",
      },
      words: (words) => `文中出现了${words.map((each) => `“${each}”`).join("")}。`,
      labels: "标题、表头或文件名含有检索词。",
      meaning: "语义相近。",
      section: "所在章节很匹配。",
      reranked: "名次参考了重排序模型的判断。",
      copies: (n) => `另有 ${n} 份文档含有同一段落。`,
    },
    excerptCut: "节选自较长的段落",
    open: "查看出处",
    locate: "在目录中定位",
    routing: "检索路径",
    routingHelp: "检索所路由到的章节会在这里点亮。",
    document: "文档",
    path: "树搜索的步骤",
    legendRouted: "路由章节",
    legendHit: "结果",
    legendStep: "步骤",
  },
};
