"""Measure what an embedding model's cosines mean.

Unrelated texts have a cosine of 0 in some models and 0.7 in others, and a question and its answer
one of 0.5 or 0.9. Both ends are measured on a few fixed texts, so that `score` needs no constant
of any one model's.
"""

import numpy as np

from app.inference.embedder import Embedder, Passage
from app.store.embedding_models import CosineScale

MIN_SPAN = 0.05  # a model that cannot tell an answer from any other text gets this

# Each question, in everyday words, with the passage that answers it. No two are on one subject.
_ENGLISH = (
    (
        "How long should rice be boiled?",
        "Rinse the grains twice and cover them with cold water. White rice simmers for about "
        "fifteen minutes and brown for forty. Leave the lid on for a while before serving.",
    ),
    (
        "Who pays if the tenant breaks a window?",
        "The landlord maintains the roof, the walls and the heating. Damage caused by the tenant "
        "or a guest, including glass and locks, is repaired at the tenant's expense.",
    ),
    (
        "Why is the pump making noise?",
        "Tighten the four bolts before the hose is connected. A rattling sound means that air has "
        "entered the pump. Open the bleed screw until water runs out without bubbles.",
    ),
    (
        "How much ice has been lost?",
        "Surveys began in 1910 and were repeated every ten years. The glacier retreated by two "
        "kilometres over the century, and its volume is now a third of what it was.",
    ),
    (
        "Who painted the portrait?",
        "The canvas hung in a country house until it was cleaned for sale. A signature under the "
        "varnish showed the portrait to be an early work by a pupil of the court painter.",
    ),
    (
        "Did profits go up last year?",
        "Sales were flat in all three regions. Lower freight costs and the closure of one plant "
        "nevertheless raised net income by eight percent over the previous year.",
    ),
)
_CHINESE = (
    (
        "火车票可以退吗？",
        "旅客应当凭有效证件进站乘车。开车前四十八小时以上办理退票的，不收取手续费；"
        "不足四十八小时的，按票价的百分之十收取。开车后不再办理。",
    ),
    (
        "这个药一天吃几次？",
        "本品为白色薄膜衣片，应置于阴凉干燥处保存。成人每次一片，每日两次，饭后服用。"
        "连续使用三天症状未缓解的，请咨询医师。",
    ),
    (
        "忘了密码怎么登录？",
        "账号由管理员统一开通。连续五次输入错误的，账号锁定三十分钟。"
        "用户可以在登录页面选择找回密码，通过手机验证码重新设置。",
    ),
    (
        "果树什么时候剪枝最好？",
        "苹果园每年施基肥一次。修剪宜在落叶以后、发芽以前进行，"
        "先去除病枝和过密的枝条，较大的伤口应当涂抹保护剂。",
    ),
    (
        "生孩子能休多少天假？",
        "员工请假应当提前提交申请，并经部门负责人批准。女职工生育的，享受产假九十八天；"
        "难产的，增加十五天。休假期间工资照常发放。",
    ),
    (
        "这座桥是哪一年建的？",
        "古镇位于两条河的交汇处，曾是重要的货运码头。镇东的石拱桥始建于一七三六年，"
        "此后两次被洪水冲毁，均由当地商人出资重修。",
    ),
)


async def measure_scale(embedder: Embedder) -> tuple[CosineScale, int]:
    """Return the model's scale, and the length of its vectors.

    In a language that a model cannot read, all texts are alike. So each script has a baseline of
    its own, and the span is that of the language which the model tells apart best.
    """
    baselines, spans = [], []
    for pairs in (_ENGLISH, _CHINESE):
        questions = np.stack([await embedder.embed_query(question) for question, _ in pairs])
        passages = await embedder.embed_passages([Passage("", passage) for _, passage in pairs])
        cosines = np.stack([(windows @ questions.T).max(axis=0) for windows in passages])
        answers = np.eye(len(pairs), dtype=bool)
        baselines.append(float(cosines[~answers].mean()))
        spans.append(float(cosines[answers].mean()) - baselines[-1])
    return CosineScale(baselines[0], baselines[1], max(*spans, MIN_SPAN)), questions.shape[1]
