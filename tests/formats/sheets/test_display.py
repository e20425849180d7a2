from datetime import date, datetime, time, timedelta

import pytest
from openpyxl.utils.datetime import MAC_EPOCH

from app.formats.sheets.display import display
from app.formats.sheets.number_codes import BUILTIN_CODES

ACCOUNTING = '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ '


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (12.0, "General", "12"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (6222020200112233, "General", "6222020200112233"),
        (-1.5, "general", "-1.5"),
        (3, 'G/通用格式"件"', "3件"),
        (True, "General", "TRUE"),
        (0.256, "0%", "26%"),
        (0.12345, "0.00%", "12.35%"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (0.5, "#.##", ".5"),
        (5, "0.0#", "5.0"),
        (-1234567.891, "#,##0.00", "-1,234,567.89"),
        (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
        (1200, ACCOUNTING, "¥1,200.00"),
        (-1200, ACCOUNTING, "¥-1,200.00"),
        (0, ACCOUNTING, "¥-"),
        (9.5, "[$€-407] 0.00", "€ 9.50"),
        (1234567, '0.0,,"M"', "1.2M"),
        (123456, '0\\.0,"万"', "12.3万"),
        (42, "00000", "00042"),
        (13800138000, "000\\-0000\\-0000", "138-0013-8000"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.00099996, "0.00E+00", "1.00E-03"),
        (12345, "##0.0E+0", "12.3E+3"),
        (1.25, "# ?/?", "1 1/4"),
        (0.5, "?/8", "4/8"),
        (1500, '[>=1000]0.0,"k";0', "1.5k"),
        (-15, '[>=1000]0.0,"k";0', "-15"),
        (-15, "[<0](0);0", "(15)"),
        (7, ";;;", ""),
        ("note", ";;;", ""),
        (640, '[>=1000]0.0,"K"', "640"),
        (-5, "[>=0]0;(0)", "(5)"),
        (5, "[>100]0;(0.0);0.00", "5.00"),
        (48250, "#,##0,.0", "48.3"),
        (-2.5, '# ?/? "in"', "-2 1/2 in"),
        (2.5, "0/0", "5/2"),
        (0.3, "# ??/16", "5/16"),
        (3, "0.0 mm", "3.0 mm"),
        (100200, "[DBNum1][$-804]General", "一十万〇二百"),
        (20506.5, "[DBNum2]General", "贰万零伍佰零陆.伍"),
        (120, "[DBNum1][$-411]General", "百二十"),
        (2024, "[DBNum1]0", "二〇二四"),
        (12, "[DBNum3]0", "１２"),
        (7, "@", "7"),
        ("A1", '"No."@', "No.A1"),
        ("text", "0.00", "text"),
    ],
)
def test_numbers_and_text_appear_as_their_format_displays_them(value, code, shown):
    assert display(value, code) == shown


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (45356, BUILTIN_CODES[14], "2024-03-05"),
        (45356, BUILTIN_CODES[31], "2024年3月5日"),
        (45356, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024-03-05"),
        (45356, "dddd, d mmm yy;@", "Tuesday, 5 Mar 24"),
        (45356, "[$-804]aaaa", "星期二"),
        (45356.5625, "yyyy/m/d h:mm AM/PM", "2024/3/5 1:30 PM"),
        (0.000729166, "mm:ss.0", "01:03.0"),
        (1.5, "[h]:mm", "36:00"),
        (-1.5, "[h]:mm", "-36:00"),
        (45366, "[DBNum1][$-804]yyyy年m月d日", "二〇二四年三月十五日"),
        (45356, "[$-411]ggge年", "令和6年"),
        (45356, "[$-404]e/m/d", "113/3/5"),
        (45356, "[$-804]mmmm dddd", "三月 星期二"),
        (45356, "[$-130000]m/d", "2024-03-05"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (-3, "yyyy-mm-dd", "-3"),
        (5_000_000, "yyyy-mm-dd", "5000000"),
        (date(2024, 3, 5), "General", "2024-03-05"),
        (datetime(2024, 3, 5, 9, 30), "General", "2024-03-05 09:30:00"),
        (time(9, 30), "h:mm", "9:30"),
        (timedelta(hours=30), "General", "30:00:00"),
    ],
)
def test_dates_appear_as_their_format_displays_them(value, code, shown):
    assert display(value, code) == shown


def test_a_workbook_may_count_days_from_1904():
    assert display(1, "yyyy-mm-dd", MAC_EPOCH) == "1904-01-02"
