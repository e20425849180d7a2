"""Put a picture's words in the place of its Markdown, which means nothing in an answer. Pure."""

import re

from app.answer.markers import CODE

_IMAGE = re.compile(
    r"""!\[((?:\\.|[^\[\]\\]|\[[^\[\]]*\])*+)\]
        (?: \((?:[^()]|\([^()]*\))*+\) | \[(?!\d+\])[^\[\]]*\] )
      | (?<!\w)!\[(?=[^\]]*\Z) | \]\(images/\w+\)  # an end of one whose words are several sentences
    """,
    re.VERBOSE,
)


def without_images(text: str) -> str:
    parts = CODE.split(text)
    parts[::2] = (_IMAGE.sub(lambda image: image[1] or "", prose) for prose in parts[::2])
    return "".join(parts)
