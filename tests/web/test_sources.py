"""The page's source agrees with the API that it is written against."""

import re
from pathlib import Path

import app

SOURCE = Path(app.__file__).parent
WEB = SOURCE / "web"


def test_every_code_with_a_chinese_sentence_is_one_that_can_occur():
    translated = re.findall(r"^  (\w+):", (WEB / "words/zh/codes.js").read_text(), re.MULTILINE)
    files = [*SOURCE.rglob("*.py"), WEB / "api/client.js"]
    source = "".join(path.read_text() for path in files)
    assert translated
    assert [code for code in translated if f'"{code}"' not in source] == []


def test_static_files_carry_the_policy_and_stay_within_their_folder(api):
    for path in ("/", "/static/main.js", "/static/icon.svg"):
        policy = api.http.get(f"{api.url}{path}").headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
    assert api.http.get(f"{api.url}/static/%2e%2e/config.py").status_code == 404
