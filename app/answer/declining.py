"""Say that the documents hold no answer, and show what comes nearest."""

from dataclasses import dataclass, replace

from app.answer.reply import Citation
from app.document.language import is_chinese
from app.errors import Notice

MODEL_FOUND_NONE = Notice("no_answer", "The chat model found no answer in the documents.")


@dataclass(frozen=True, slots=True)
class Refusal:
    """What is said in place of an answer. It cites nothing."""

    text: str
    reason: Notice
    nearest: Citation | None = None
    caveat: Notice | None = None

    def while_embedding(self, question: str, documents: int) -> "Refusal":
        """Add that some documents could be searched only by their words."""
        message = (
            f"Vectors are still being built for {documents} of the documents, which could be "
            "searched only by keyword. Ask again when they are ready."
        )
        said = message
        if is_chinese(question):
            said = (
                f"有 {documents} 份文档的向量尚未生成，目前只能按关键词检索。请在就绪后再问一次。"
            )
        return replace(
            self, text=f"{self.text}\n\n{said}", caveat=Notice("vectors_pending", message)
        )


def nothing_relevant(question: str) -> Refusal:
    text = "The documents hold nothing relevant to this question."
    if is_chinese(question):
        text = "文档中没有找到与这个问题相关的内容。"
    return Refusal(text, Notice("nothing_relevant", "No passage found is relevant."))


def no_answer(question: str, reason: Notice, passage: str, nearest: Citation) -> Refusal:
    """Return a refusal that shows the nearest passage, given as Markdown."""
    opening = "No answer was found in the documents. This is the nearest passage:"
    if is_chinese(question):
        opening = "文档中没有找到答案。最接近的段落如下："
    quoted = "\n".join(f"> {line}".rstrip() for line in passage.splitlines())
    return Refusal(f"{opening}\n\n{quoted}", reason, nearest)
