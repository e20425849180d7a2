import pytest

from app.document.abbreviations import find_abbreviations


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("Staff earn Paid Time Off (PTO) monthly.", "PTO", "Paid Time Off"),
        ("Staff earn PTO (Paid Time Off) monthly.", "PTO", "Paid Time Off"),
        ("We grant restricted stock units (“RSUs”).", "RSU", "restricted stock units"),
        ("Ask the Department of Labor (the “DOL”).", "DOL", "Department of Labor"),
        ("It lists research and development (R&D).", "R&D", "research and development"),
        ("本合同由北京星河科技有限公司（以下简称“星河”）签订。", "星河", "北京星河科技有限公司"),
        ("根据《中华人民共和国民法典》（以下简称《民法典》）", "民法典", "中华人民共和国民法典"),
        ("须向住房和城乡建设部（简称住建部）备案。", "住建部", "住房和城乡建设部"),
    ],
)
def test_a_definition_gives_its_two_forms(text, short, long):
    assert find_abbreviations(text) == {short: long}


@pytest.mark.parametrize(
    "text",
    [
        "Prices are per month (USD).",
        "It follows the framework of the Treadway Commission (COSO).",
        "Press the button (see Figure 2).",
        "A Certificate Authority (CA) in California (CA).",
        "企业、个体经济组织等组织（以下称用人单位）",
    ],
)
def test_other_brackets_and_a_form_with_two_meanings_define_nothing(text):
    assert find_abbreviations(text) == {}
