"""Seeded Chinese and English manuals in several formats, and questions about them."""

import random
from html import escape
from io import BytesIO

import docx

from tests.formats.samples import pdf, sheets, slides

_WHO = ("operator", "inspector", "night shift", "site engineer", "contractor", "supervisor")
_DOES = ("checks", "replaces", "cleans", "measures", "tightens", "lubricates", "tests", "labels")
_WHAT = ("seal", "bearing", "impeller", "coupling", "gauge", "filter", "valve", "shaft", "gasket")
_WHO_ZH = ("操作员", "检验员", "夜班人员", "现场工程师", "承包商", "主管")
_DOES_ZH = ("检查", "更换", "清洗", "测量", "紧固", "润滑", "测试", "标记")
_WHAT_ZH = ("密封件", "轴承", "叶轮", "联轴器", "压力表", "滤芯", "阀门", "主轴", "垫片")

Chapter = tuple[str, list[str]]  # a title and its paragraphs


def sentence(chance: random.Random, *, chinese: bool) -> str:
    pick, part = chance.choice, chance.randrange(10_000)
    if chinese:
        return f"{pick(_WHO_ZH)}在每班开始前{pick(_DOES_ZH)}{part}号{pick(_WHAT_ZH)}，并签字确认。"
    return f"The {pick(_WHO)} {pick(_DOES)} {pick(_WHAT)} {part} and signs the log. "


def question(chance: random.Random) -> str:
    pick, part = chance.choice, chance.randrange(10_000)
    if chance.random() < 0.5:
        return f"谁负责{pick(_DOES_ZH)}{part}号{pick(_WHAT_ZH)}？"
    return f"Who {pick(_DOES)} {pick(_WHAT)} {part}?"


def keyword(number: int) -> str:
    """A word that every version of this manual holds, and no other manual."""
    return f"zq{number:05d}x"


def chapters(number: int, count: int, version: int = 1) -> list[Chapter]:
    """Each later version drops one chapter, rewrites another and adds a third."""
    chinese = number % 3 == 0

    def chapter(n: int, edition: int) -> Chapter:
        chance = random.Random(f"{number}/{n}/{edition}")
        paragraphs = [
            "".join(sentence(chance, chinese=chinese) for _ in range(6)).strip() for _ in range(3)
        ]
        return f"第{n}章 {n}号水泵" if chinese else f"Chapter {n} Pump P{n}", paragraphs

    rest = range(version + 1, version + count)
    opening = (chapter(1, 1)[0], [f"This manual is filed as {keyword(number)} in the archive."])
    return [opening, *(chapter(n, version if n == rest[1] else 1) for n in rest)]


def markdown(content: list[Chapter]) -> bytes:
    return "".join(
        f"# {title}\n\n" + "\n\n".join(body) + "\n\n" for title, body in content
    ).encode()


def _text(content: list[Chapter]) -> bytes:
    return markdown(content).decode().replace("# ", "").encode("utf-16")


def without_headings(content: list[Chapter]) -> bytes:
    return "\n\n".join(paragraph for _, body in content for paragraph in body).encode()


def _html(content: list[Chapter]) -> bytes:
    sections = (
        f"<h1>{escape(title)}</h1>" + "".join(f"<p>{escape(words)}</p>" for words in body)
        for title, body in content
    )
    return f"<!DOCTYPE html><meta charset=utf-8><main>{''.join(sections)}</main>".encode()


def _docx(content: list[Chapter]) -> bytes:
    document = docx.Document()
    for title, body in content:
        document.add_heading(title)
        for paragraph in body:
            document.add_paragraph(paragraph)
    document.save(out := BytesIO())
    return out.getvalue()


def _xlsx(content: list[Chapter]) -> bytes:
    return sheets.xlsx({title: [("step", "text"), *enumerate(body, 1)] for title, body in content})


def _pptx(content: list[Chapter]) -> bytes:
    return slides.pptx(*(slides.title(title) + slides.shape(*body) for title, body in content))


def _pdf(content: list[Chapter]) -> bytes:
    return pdf.sections(*([(1, title, "\n\n".join(body))] for title, body in content))


FORMATS = {
    "md": markdown,
    "pdf": _pdf,
    "docx": _docx,
    "html": _html,
    "xlsx": _xlsx,
    "txt": _text,
    "pptx": _pptx,
}
