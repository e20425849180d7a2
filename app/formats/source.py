"""What a reader is given."""

from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True, slots=True)
class ReadOptions:
    max_rows: int = 1000  # a sheet; 0 reads all
    max_pages: int = 5000
    max_unpacked_bytes: int = 1 << 30
    ocr: bool = True  # has effect only where the `ocr` extra is installed


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    data: bytes
    options: ReadOptions = ReadOptions()

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()
