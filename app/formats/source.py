"""What a reader is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath


@dataclass(frozen=True, slots=True)
class ReadOptions:
    max_rows: int = 1000  # a sheet; 0 reads all
    max_pages: int = 5000
    max_unpacked_bytes: int = 1 << 30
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
