"""The page's source agrees with the API that it is written against."""

import re
from pathlib import Path

import app

SOURCE = Path(app.__file__).parent
WEB = SOURCE / "web"


def test_every_field_that_the_page_reads_is_in_the_openapi_schema(api):
    schemas = api.http.get(f"{api.url}/openapi.json").json()["components"]["schemas"]
    declared = re.findall(
        r"interface (\w+)[^<\n]* \{(.*?)\n  \}", (WEB / "api/types.d.ts").read_text(), re.DOTALL
    )
    assert len(declared) > 15
    for name, body in declared:
        schema = schemas.get(f"{name}Out") or schemas[name]
        assert set(re.findall(r"^ +(\w+):", body, re.MULTILINE)) <= set(schema["properties"]), name


def test_every_code_with_a_chinese_sentence_is_one_that_can_occur():
    translated = re.findall(r"^  (\w+):", (WEB / "words/zh-codes.js").read_text(), re.MULTILINE)
    files = [*SOURCE.rglob("*.py"), WEB / "api/client.js"]
    source = "".join(path.read_text() for path in files)
    assert translated
    assert [code for code in translated if f'"{code}"' not in source] == []


def test_static_files_carry_the_policy_and_stay_within_their_folder(api):
    for path in ("/", "/static/main.js", "/static/icon.svg"):
        policy = api.http.get(f"{api.url}{path}").headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
    assert api.http.get(f"{api.url}/static/%2e%2e/config.py").status_code == 404
