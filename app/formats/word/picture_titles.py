"""Tell the unstyled captions of pictures from the headings that stand next to pictures."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from app.document.headings import has_picture_label
from app.formats.word.items import Chart, Item, Look, Paragraph, Picture, Table

_MAX_BARE = 1 / 3  # the share of a look's headings that may have only pictures under them


def picture_titles(
    items: Sequence[Item], set_apart: Collection[int], firm: Collection[int]
) -> set[int]:
    """Return those of the lines ``set_apart`` by their type that are captions.

    ``firm`` are headings by their style or number. All are indexes among the items.
    """
    lines = {i: one for i in sorted({*set_apart, *firm}) if isinstance(one := items[i], Paragraph)}
    pictures = {i for i, item in enumerate(items) if isinstance(item, Picture | Chart)}
    attached = {i for i in set_apart if i - 1 in pictures or i + 1 in pictures}
    found = {i for i in attached if has_picture_label(lines[i].text)}
    alike: dict[Look, list[int]] = defaultdict(list)
    for i, one in lines.items():
        alike[one.look].append(i)
    for look in sorted({lines[i].look for i in attached}, reverse=True):
        # A picture has one caption, so a line on its other side is a heading.
        group = [i for i in alike[look] if i in attached and not {i - 2, i + 2} & found]
        bare = {i for i in group if _heads_nothing(i, lines, pictures, len(items))}
        if len(group) < len(alike[look]):
            found.update(i for i in bare if i - 1 in pictures and i + 1 not in pictures)
            continue
        before = (one.look for i, one in lines.items() if i < group[0] and i not in attached)
        earlier = [other for other in before if len(alike[other]) > 1]  # a title's look is its own
        # A picture that comes straight after a table was in one of its cells.
        under = (i - 1 in pictures and not isinstance(items[i - 2], Table) for i in group)
        hang = len(group) > 1 and all(under)
        if earlier and (len(bare) > _MAX_BARE * len(group) or hang or _is_odd(look, earlier)):
            found.update(group)
    return found


def _heads_nothing(
    index: int, lines: Mapping[int, Paragraph], pictures: set[int], count: int
) -> bool:
    """Tell whether only pictures come between a line and the next one as prominent."""
    following = next((i for i in range(index + 1, count) if i not in pictures), None)
    if following is None:
        return True
    return following in lines and lines[following].look[:2] >= lines[index].look[:2]


def _is_odd(look: Look, earlier: list[Look]) -> bool:
    """Tell whether a look is centred under flush headings, or outranks all that came before it."""
    return look.centred > earlier[-1].centred or all(other.size < look.size for other in earlier)
