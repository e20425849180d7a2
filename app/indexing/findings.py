"""What a stage of enrichment returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from app.document.amendments import ProposedHeading
from app.document.digest import Digest
from app.errors import ModelFailed


@dataclass(frozen=True, slots=True)
class Additions:
    """What OCR or a model adds to the live revision, to be published as the next one."""

    picture_texts: bool = False  # they are stored with the pictures
    figures: Mapping[str, str] = field(default_factory=dict)  # descriptions by image id
    outline: tuple[ProposedHeading, ...] = ()
    summaries: Mapping[str, Digest] = field(default_factory=dict)  # by a section's content hash

    @property
    def changes_text(self) -> bool:
        return self.picture_texts or bool(self.figures)


@dataclass(frozen=True, slots=True)
class Findings:
    additions: Additions | None = None
    failure: ModelFailed | None = None  # why some or all of the stage's work is missing
    out_of_time: bool = False  # the stage saved its progress, and goes on in the job's next turn


NOTHING = Findings()
OUT_OF_TIME = Findings(out_of_time=True)
