"""Words that say nothing of a topic. Question words are among them, since answers lack them."""

_ENGLISH = """
a about also am an and any are as at be been being but by can can't could did didn't do does
doesn't doing don't for from had has have having he her here him his how i i'm if in into is isn't
it its just many may me might much must my not of on or our please shall she should so some such
than that the their them then there these they this those to us was we were what when where whether
which while who whom whose why will with would you your
"""
_CHINESE = """
的 地 得 了 着 过 吗 呢 吧 啊 呀 么 是 在 和 与 及 或 而 也 都 就 还 又 被 把 对 从 向 于 为 以
之 其 该 此 这 那 有 个 等 我 你 他 她 它 谁 哪 几 啥 我们 你们 他们 这个 那个 这些 那些 这样
什么 怎么 怎样 如何 为什么 为何 哪些 哪个 哪里 哪儿 哪一 多少 多久 是否 能否 请问 怎么办
怎么样 以及 或者 并且 但是 因为 所以 如果 一个 一下
"""

STOP_WORDS = frozenset((_ENGLISH + _CHINESE).split())
