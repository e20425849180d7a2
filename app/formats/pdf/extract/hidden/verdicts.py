"""Decide which of a page's characters are hidden, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
import pypdfium2.raw as raw

from app.formats.pdf.extract import native
from app.formats.pdf.extract.annotations import Cover
from app.formats.pdf.extract.drawing import Boxes
from app.formats.pdf.extract.glyphs import Glyphs
from app.formats.pdf.extract.hidden import suspects
from app.formats.pdf.extract.hidden.sight import Sight, lacks_glyph
from app.formats.pdf.extract.hidden.suspects import NOTHING, Flags, Numbers, Patches
from app.formats.pdf.extract.scans import MIN_PICTURED
from app.formats.pdf.extract.vertical import WIDE

# These are reasoned, and were not fitted.
_MAX_TINY_SIZE = 1.0  # points: the least that Word offers, which is how people hide text by size
_MAX_TINY_BOX = 1.6  # points a side, for such a letter; a Type 3 font states no size of its own
_MIN_TRANSCRIPT = 200  # characters under a page's picture that are its OCR without a look at it
_MIN_WORD = 3  # letters; a rule shows up one or two, such as the tails of "pp"
_MAX_CHEAP_PIXELS = 300_000  # in a picture that decodes in about the time that a page is read


class Cause(IntEnum):
    SHOWN = 0
    COVERED = 1
    BLENDED = 2
    UNPAINTED = 3
    CLIPPED = 4
    TINY = 5
    SWITCHED_OFF = 6


@dataclass(slots=True)
class _Charges:
    """What each character is suspected of. A later charge replaces an earlier one."""

    causes: Numbers
    limits: Boxes  # the area in which it is thought to be hidden
    plain: Flags  # whether geometry is enough to go by, if rendering cannot tell
    groups: list[tuple[Cause, Numbers]] = field(default_factory=list)  # to be judged by a sample

    def add(self, cause: Cause, chars: Flags, plain: Flags | bool = False) -> None:
        self.causes[chars] = cause
        self.plain |= chars & plain

    def add_covered(self, patches: Patches, over: Numbers) -> None:
        if (chars := over != NOTHING).any():
            self.add(Cause.COVERED, chars, patches.solid[over])
            self.limits[chars] = patches.boxes[over[chars]]

    def add_groups(self, cause: Cause, keys: Numbers, chars: Flags) -> None:
        if len(members := np.flatnonzero(chars)):
            members = members[np.argsort(keys[members], kind="stable")]
            starts = np.flatnonzero(np.diff(keys[members])) + 1
            self.groups += [(cause, group) for group in np.split(members, starts)]


def judge(sight: Sight, glyphs: Glyphs, covers: Sequence[Cover]) -> tuple[Numbers, Flags]:
    """Return each character's Cause, and whether it is the unseen transcript of a picture."""
    drawing, count, crop = sight.drawing, len(glyphs.codes), np.array(sight.page.get_bbox())
    points = (glyphs.boxes[:, :2] + glyphs.boxes[:, 2:]).astype(float) / 2
    numbers = drawing.numbers_of(glyphs.objects)
    paths, pictures = suspects.path_patches(drawing), suspects.picture_patches(drawing)
    path_under, path_over = suspects.around(paths, points, numbers)
    picture_under, picture_over = suspects.around(pictures, points, numbers)
    unpainted = ~np.array([pen.visible for pen in glyphs.pens])[glyphs.pen_numbers]

    under_scan = transcript = np.zeros(count, bool)
    if _is_pictured(sight, crop):
        under_scan = picture_over != NOTHING
        transcript = unpainted & (under_scan | (picture_under != NOTHING))
        if under_scan.sum() > _MIN_TRANSCRIPT:
            transcript |= under_scan
        transcript &= 2 * transcript.sum() > count

    charges = _Charges(
        np.zeros(count, np.intp), crop[None].repeat(count, axis=0), np.zeros(count, bool)
    )
    layers = suspects.layers(drawing)[numbers]
    charges.add_groups(Cause.SWITCHED_OFF, layers, (layers != 0) & ~unpainted & ~transcript)
    _charge_colours(charges, sight, glyphs, (paths, path_under), (pictures, picture_under))
    if (clips := suspects.clips(drawing)) is not None:
        charges.add(Cause.CLIPPED, ~suspects.is_in(points, clips[numbers]), plain=True)
    charges.add_groups(Cause.COVERED, picture_over, (picture_over != NOTHING) & ~transcript)
    charges.add(Cause.UNPAINTED, unpainted & ~transcript, plain=True)
    charges.add_covered(paths, path_over)
    if covers:
        notes = _cover_patches(covers)
        charges.add_covered(notes, suspects.around(notes, points, np.full(count, NOTHING))[1])
    tiny = _is_tiny(glyphs) & ~transcript
    if not (charges.groups or charges.causes.any() or tiny.any()):
        return charges.causes, transcript & unpainted

    on_page = suspects.is_in(points, crop)
    causes = _confirmed(sight, glyphs, charges, on_page)
    # Text that cannot be seen is still the page's text if a picture of it can.
    if len(unseen := np.flatnonzero((causes != 0) & (unpainted | under_scan))):
        printed = unseen[_mostly(sight.has_print(glyphs.boxes[unseen].astype(float)), unseen)]
        causes[printed] = Cause.SHOWN
        transcript[printed] = True
        transcript[unseen] &= causes[unseen] == 0
    for cover in covers:
        if cover.certain:
            causes[suspects.is_in(points, np.array(cover.box))] = Cause.COVERED
    causes[tiny & on_page & ~transcript] = Cause.TINY
    _keep_cut_words(glyphs, causes)
    return causes, transcript & (unpainted | ~under_scan)


def _is_pictured(sight: Sight, crop: Boxes) -> bool:
    images = sight.drawing.bounds[sight.drawing.kinds == raw.FPDF_PAGEOBJ_IMAGE]
    if not len(images):
        return False
    shown = suspects.common(images, crop)
    area = (shown[:, 2:] - shown[:, :2]).clip(0).prod(axis=1).sum()
    return bool(area > MIN_PICTURED * (crop[2:] - crop[:2]).prod())


def _cover_patches(covers: Sequence[Cover]) -> Patches:
    boxes, count = np.array([cover.box for cover in covers]).reshape(-1, 4), len(covers)
    return Patches(boxes, np.arange(count), np.full(count, NOTHING), np.zeros(count, bool))


def _charge_colours(
    charges: _Charges,
    sight: Sight,
    glyphs: Glyphs,
    on_paths: tuple[Patches, Numbers],
    on_pictures: tuple[Patches, Numbers],
) -> None:
    """Charge the characters that may have the colour of what they are printed on."""
    (paths, path), (pictures, picture) = on_paths, on_pictures
    white = suspects.in_white(glyphs)
    if not (len(paths.numbers) or len(pictures.numbers)):
        charges.add(Cause.BLENDED, white, plain=True)
        return
    pictured = (
        np.append(pictures.numbers, NOTHING)[picture] > np.append(paths.numbers, NOTHING)[path]
    )
    bare = (path == NOTHING) & ~pictured
    charges.add(Cause.BLENDED, white & bare, plain=True)
    if (painted := ~bare & ~pictured).any():
        solid = paths.solid[path]
        blending = suspects.blending(glyphs, paths.colours[path])
        charges.add(Cause.BLENDED, painted & (blending | (white & ~solid)), solid)
    if pictured.any():
        # Large pictures are slow to decode, and white on one is nearly always meant to be read.
        column = sight.drawing.column(pictures.numbers)
        sizes = native.outputs(raw.FPDFImageObj_GetImagePixelSize, len(column), 2, "I", column)
        cheap = (sizes.prod(axis=1, dtype=float) <= _MAX_CHEAP_PIXELS)[picture]
        odd = white & np.isin(picture, picture[pictured & ~white])
        visible = np.array([pen.visible for pen in glyphs.pens])[glyphs.pen_numbers]
        colours = np.array([pen.style.colour for pen in glyphs.pens])[glyphs.pen_numbers]
        charges.add_groups(
            Cause.BLENDED, picture << 24 | colours, pictured & visible & (cheap | odd)
        )


def _confirmed(sight: Sight, glyphs: Glyphs, charges: _Charges, on_page: Flags) -> Numbers:
    """Return the causes that rendering bears out."""
    causes = charges.causes * on_page
    groups = [(c, kept) for c, chars in charges.groups if len(kept := chars[on_page[chars]])]
    if groups:
        samples = np.array([_sample(cause, chars) for cause, chars in groups])
        shown = sight.shows(glyphs, samples.ravel(), charges.limits[samples.ravel()])
        fine = shown.reshape(samples.shape).all(axis=1)
        for (cause, chars), is_shown in zip(groups[::-1], fine[::-1].tolist(), strict=True):
            if not is_shown:
                causes[chars[causes[chars] == 0]] = cause
    if len(chars := np.flatnonzero(causes)):
        shown = sight.shows(glyphs, chars, charges.limits[chars])
        # A white letter that a rule happens to cross is not thereby legible.
        if (plain := (causes[chars] == Cause.BLENDED) & charges.plain[chars]).any():
            shown[plain] = _in_company(shown[plain], chars[plain])
        causes[chars[shown]] = Cause.SHOWN
    if len(chars := np.flatnonzero(causes * ~charges.plain)):
        causes[chars[lacks_glyph(glyphs, chars)]] = Cause.SHOWN
    return causes


def _sample(cause: Cause, chars: Numbers) -> Numbers:
    """Choose three of a group's characters. All on a layer fare alike, so one does for it."""
    return chars[[0, 0, 0] if cause is Cause.SWITCHED_OFF else [0, len(chars) // 2, -1]]


def _mostly(flags: Flags, chars: Numbers) -> Flags:
    """Give each stretch of neighbouring characters the flag that most of them have."""
    stretches = np.cumsum(np.diff(chars, prepend=chars[0]) > 1)
    return np.asarray(2 * np.bincount(stretches, flags) > np.bincount(stretches))[stretches]


def _in_company(flags: Flags, chars: Numbers) -> Flags:
    """Keep the flags of neighbours that are as many as a word, or are all of their stretch."""
    apart = np.diff(chars, prepend=chars[0]) > 1
    alike = np.cumsum(apart | np.diff(flags, prepend=flags[0]))
    counts, stretches = np.bincount(alike)[alike], np.cumsum(apart)
    return np.asarray(flags & (counts >= np.minimum(np.bincount(stretches)[stretches], _MIN_WORD)))


def _is_tiny(glyphs: Glyphs) -> Flags:
    tiny = np.array([pen.style.size <= _MAX_TINY_SIZE for pen in glyphs.pens])[glyphs.pen_numbers]
    if tiny.any():
        # Whole pens, since a Type 3 full stop is that small at any size.
        large = (glyphs.boxes[:, 2:] - glyphs.boxes[:, :2]).max(axis=1) > _MAX_TINY_BOX
        tiny &= ~np.isin(glyphs.pen_numbers, glyphs.pen_numbers[large])
    return tiny


def _keep_cut_words(glyphs: Glyphs, causes: Numbers) -> None:
    """Keep the rest of a word that a clip cuts, so that 12500 in a narrow cell is not 125."""
    if (clipped := causes == Cause.CLIPPED).any():
        words = np.cumsum(
            glyphs.spaced | (glyphs.codes >= WIDE) | (np.diff(glyphs.indexes, prepend=0) > 1)
        )
        causes[clipped & np.isin(words, words[causes == Cause.SHOWN])] = Cause.SHOWN
