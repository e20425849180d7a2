"""What a reader is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from app.errors import OverLimit

MAX_NAME = 255  # characters of a file's name


@dataclass(frozen=True, slots=True)
class ReadOptions:
    max_rows: int = 1000  # a sheet; 0 reads all
    encoding: str | None = None  # of a text file; None has it detected
    max_pages: int = 5000
    max_unpacked_bytes: int = 1 << 30
    max_members: int = 5000  # files in a zip or a mail, at all levels
    max_member_bytes: int = 100 << 20
    depth: int = 0  # how many zips and mails the file lies in
    ocr: bool = True  # has effect only where the `ocr` extra is installed
    defer_pictures: bool = False  # where OCR would take long, mark the images and return
    picture_texts: Mapping[str, str] = field(default_factory=dict)  # read earlier, by image id


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    data: bytes
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def check_page_count(self, count: int, unit: str = "pages") -> None:
        if count > self.options.max_pages:
            raise OverLimit(
                f"{self.name} has {count:,} {unit}, over the limit of {self.options.max_pages:,}. "
                "Split it, or raise MULU_MAX_PAGES."
            )
