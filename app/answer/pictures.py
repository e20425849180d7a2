"""Put a picture's words in the place of its Markdown, which means nothing in an answer. Pure."""

import re

from app.answer.markers import CODE
from app.document.canonical import PICTURE_ADDRESS

_IMAGE = re.compile(
    rf"""!\[((?:\\.|[^\[\]\\]|\[[^\[\]]*\])*+)\]
        (?: \((?:[^()]|\([^()]*\))*+\) | \[(?!\d+\])[^\[\]]*\] )
      | (?<!\w)!\[(?=[^\]]*\Z) | {PICTURE_ADDRESS}  # an end of one that has several sentences
    """,
    re.VERBOSE,
)


def without_images(text: str) -> str:
    parts = CODE.split(text)
    parts[::2] = (_IMAGE.sub(lambda image: image[1] or "", prose) for prose in parts[::2])
    return "".join(parts)
