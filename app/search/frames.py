"""Words that ask for a thing without saying anything about it: "show me", 规定了什么."""

import re

from app.document.terms import words

_BEFORE = """
show give tell find go take see explain describe summarise summarize want need like where
what's where's section chapter heading titled called
请 帮 帮忙 给 告诉 查 查看 查找 找 看 看看 介绍 总结 概括 想 知道 关于
"""
_AFTER = """
section chapter heading table say says thanks
内容 规定 章节 部分 一节 一章 原文 说 讲 写 里 中 哪里 哪儿 谢谢
"""
# Beside a title these could be part of the topic: "display settings", "battery cover".
_BESIDE_A_NUMBER = """
read open view display get look up list print quote summary said state states mean means meaning
provide provides cover covers contain contains content contents text full whole exact exactly
wording under according per page document file
查询 显示 打开 列出 解释 要 约定 全文 条文 条款 具体 主要 意思 含义 文档 文件 里面 下 些
根据 依据 按照 依照 参照 违反 适用 请问 我国 现行
"""
BEFORE_A_TITLE = frozenset(_BEFORE.split())
AFTER_A_TITLE = frozenset(_AFTER.split())
FRAME_WORDS = BEFORE_A_TITLE | AFTER_A_TITLE | frozenset(_BESIDE_A_NUMBER.split())

_JOINED = re.compile("[我你的了是]")  # which the word cutter joins to a neighbour, as in 我查
_QUESTION = re.compile(r"[?？]|^\s*(?:what|which|how)\b|什么|怎么|如何|哪些", re.IGNORECASE)


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def is_frame(word: str, among: frozenset[str] = FRAME_WORDS) -> bool:
    """Tell whether a folded word only frames a request."""
    rest = _JOINED.sub("", word)
    return rest in among or among.issuperset(rest)


def topic_words(text: str) -> list[str]:
    """Return the words of a text that say what it is about."""
    return [word for word in words(text) if not is_frame(word)]
