"""Words that say nothing of which cell is meant, and words that mean the same in a heading."""

from app.document.stopwords import STOP_WORDS

MEANINGFUL_STOP_WORDS = frozenset({"not", "no"})
_FILLERS = """
amount value figure number level balance data table sheet column company companies firm respective
respectively year fiscal financial annual period quarter month ended ending during between across
within through until recorded reported stated shown listed given give show tell find calculate
compute work out send get got make made come came use used per each one all both overall there
exactly absolute approximately roughly actual actually represented according based
compare compared represent relate term yearly point due
over grand different distinct expressed nominal form part thousand million billion dollar
请 帮 帮我 给 给我 告诉 发 发我 查 查询 看 算 算下 计算 按 根据 要 要求 需要 应该 的话
分别 各 每 每个 一 哪种 哪条 哪家 那个 表 表里 表中 表格 里 中 里面 当中 列 数 数值 数据
值 额 金额 公司 年度 期间 到 至 跟 同 比 相比 大概 大约 现在 目前 实际 具体 情况 是不是
所有 全部 都有 共有 钱 多少钱 哪一年 哪年 年份 季度 每天 每月 时候
"""
FILLERS = (STOP_WORDS - MEANINGFUL_STOP_WORDS) | frozenset(_FILLERS.split())
"""A question need not find these in a table, and a label need not be called by them."""

ROW_WORDS = r"\b(?:rows?|records?|entry|entries|items?|lines?)\b|记录|条目|[条个行项笔]"
KINDS = r"(?:types?|kinds?|category|categories|groups?)\b"
YES = frozenset({"yes", "y", "true", "是", "有", "✓", "√"})
NO = frozenset({"no", "n", "false", "否", "无", "✗", "×"})

SYNONYMS = {
    "price": r"prices?|pricing|costs?(?=\W*$| (?:less|more|under|over))|cheap\w*|expensive"
    "|价格|[定单售报么]价|(?:价|多少|块)钱|便宜|贵",
    "revenue": "revenues?|sales|turnover|sold|sells?|收入|营收|销售额|营业额",
    "cost": "costs?|expenses?|expenditures?|spen[dt](?:ing)?|成本|费用|支出",
    "profit": "profits?|earnings|利润",
    "salary": "salary|salaries|wages?|earns?|工资|薪[资酬水]?",
    "amount": "amounts?|values?|金额",
    "quantity": "quantity|qty|数量",
    "stock": "stock|inventory|库存",
    "budget": "budgets?|预算",
    "weight": "weights?|weighs?|重量",
    "limit": "limits?|cap|maximum|上限|最[多高]",
    "percent": "percent(?:age)?|%|百分比",
    "hour": "hours?|hourly|小时",
    "monthly": "monthly|[包每按]月",
    "start": "beginning|start|opening|[期年]初",
    "end": "closing|end|[期年]末",
    "people": "people|persons?|staff|employees?|members?|员工|人员|职工",
    "age": "age|old(?:e(?:r|st))?|young(?:er|est)|年龄|岁",
    "men": "men|male|男",
    "women": "women|female|女",
    "title": "titles?|标题",
    "link": "links?|urls?|链接|网址",
    "date": "dates?|日期|时候",
    "name": "names?|名称|姓名|名字",
    "region": "regions?|地域|地区|区域",
    "city": "city|cities|城市",
    "department": "departments?|dept|部门",
    "status": "status|状态",
    "type": "types?|category|categories|类型|类别|分类",
    "email": "e-?mail|邮箱",
    "phone": "(?:tele)?phone|tel|电话|手机号",
}
"""A pattern for the words of each meaning. A user's dictionary adds its own."""

MEASURES = ("price", "revenue", "cost", "profit", "salary", "stock", "budget", "weight")
"""A question that asks for one of these is never answered from a table of another."""
