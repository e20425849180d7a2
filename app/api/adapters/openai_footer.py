"""What follows an answer in a chat client: warnings, and the sources as a Markdown list."""

import re
from typing import Any

from fastapi import Request

from app.answer.reply import Answer, Citation, Mode
from app.api.adapters.sources import section_title, section_url
from app.document.blocks import one_line
from app.document.language import is_chinese

# The answer itself shows these, or they change nothing that a reader would do.
_UNSAID = ("nothing_relevant", "no_citations", "citation_removed")
_FOOTER = re.compile(r"\n\n(?:Sources:|来源：)\n(?:\n- \[\d+\] .*)+\Z")


def footer(request: Request, answer: Answer, offset: int) -> tuple[str, list[dict[str, Any]]]:
    """The text to add after ``offset`` characters, and an annotation on each link in it."""
    said = [n for n in answer.notices if n.code not in _UNSAID and answer.mode is not Mode.CHAT]
    text = "".join(f"\n\n> {_escaped(notice.message)}" for notice in said)
    chinese = is_chinese(answer.text)
    if answer.citations:
        text += "\n\n来源：\n" if chinese else "\n\nSources:\n"
    annotations = []
    for citation in sorted(answer.citations, key=lambda citation: citation.index):
        title = section_title(citation.chunk) + _pages(citation, chinese=chinese)
        url = section_url(request, citation.chunk.document_id, citation.chunk.node_id)
        text += f"\n- [{citation.index}] "
        start = offset + len(text)
        text += f"[{_escaped(title)}]({url})"
        cited = {"url": url, "title": title, "start_index": start, "end_index": offset + len(text)}
        annotations.append({"type": "url_citation", "url_citation": cited})
    return text, annotations


def without_footer(text: str) -> str:
    """A model that sees lists of sources in its earlier answers starts to make up its own."""
    return _FOOTER.sub("", text)


def _pages(citation: Citation, *, chinese: bool) -> str:
    first, last = citation.quote_page_start, citation.quote_page_end
    if first is None:
        return ""
    span = str(first) if last in (None, first) else f"{first}–{last}"
    return f"，第 {span} 页" if chinese else f", p. {span}"


def _escaped(text: str) -> str:
    """A document's title must not end the link, or open markup of its own."""
    return re.sub(r"[\\`*_\[\]<&~$]", r"\\\g<0>", one_line(text))
