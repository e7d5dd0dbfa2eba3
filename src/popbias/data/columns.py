"""Finding the header of a table, and which column holds what."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from popbias.data.sheets import Sheet
from popbias.errors import PopbiasError

# What the user chose for a role: a column's name, its position from 1, or None for "none".
Chosen = Mapping[str, str | int | None]

_USERS = "user customer reviewer member person student account visitor client reader listener"
_ITEMS = "item movie film product book song track artist game business anime article video album"


def _usual(nouns: str, ids: str, last_resort: str) -> tuple[str, ...]:
    with_id = " ".join(f"{noun}id id{noun}" for noun in nouns.split())
    first = nouns.split()[0]
    return f"{first}id", first, f"{with_id} {ids}", nouns, last_resort


# Usual names by rank: `movieId` is taken before `title`, and two of one rank are ambiguous.
USER = _usual(_USERS, "uid", "username")
ITEM = _usual(_ITEMS, "iid asin isbn sku", "title movietitle booktitle itemname moviename")
RATING = ("rating ratings", "stars star score overall rate grade userrating bookrating", "value")
SCORE = ("score scores", "prediction predicted predictedrating pred est estimate", "rating")
GENRE = ("genre genres", "category categories", "tag tags")
TITLE = ("title movietitle booktitle", "name itemname moviename")
GROUP = _usual("group household team family", "gid", "groupname groups")
MEMBERS = ("members users memberids userids", *USER, "member1 user1")
# With no header, a wider table is more likely a matrix of users and items than a list of ratings.
MAX_UNNAMED_COLUMNS = 6
# Columns that are plainly not ratings.
BYSTANDERS = "timestamp time date datetime ts createdat unixtime index unnamed0 id title"


@dataclass(frozen=True)
class Kind:
    """A kind of file: its columns' usual names, and their order when there is no header."""

    names: dict[str, tuple[str, ...]]
    orders: tuple[tuple[str, ...], ...]
    optional: str = ""

    @property
    def required(self) -> list[str]:
        return [role for role in self.names if role != self.optional]


RATINGS = Kind(
    {"user": USER, "item": ITEM, "rating": RATING},
    (("user", "item", "rating"), ("user", "item")),
    optional="rating",
)
SCORES = Kind({"user": USER, "item": ITEM, "score": SCORE}, (("user", "item", "score"),))
GENRES = Kind(
    {"item": (*ITEM[:-1], "id", ITEM[-1]), "genre": GENRE, "title": TITLE},
    (("item", "title", "genre"), ("item", "genre")),
    optional="title",
)
GROUPS = Kind({"group": GROUP, "user": MEMBERS}, (("group", "user"),))


@dataclass
class Layout:
    """Where a table lies in a sheet. `header` is empty if it has none."""

    sheet: Sheet
    start: int
    width: int
    header: list[str]
    positions: dict[str, int]
    notes: list[str] = field(default_factory=list)

    def label(self, role: str) -> str:
        at = self.positions[role]
        return f"column {self.header[at]!r}" if self.header else f"column {at + 1} ({role})"

    def error(self, number: int, role: str, problem: str) -> PopbiasError:
        return PopbiasError(f"{self.sheet.at(number)}, {self.label(role)}: {problem}")


def plain(name: str) -> str:
    """A column's name without case, punctuation or RecBole's type: `User_ID:token` is userid."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r":(token|float)\w*$|[\W_]", "", name)


def find_layout(sheets: list[Sheet], kind: Kind, columns: Chosen | None = None) -> Layout:
    """Find the table by its header, or else by position. In a workbook, find its sheet too."""
    chosen = _checked(columns, kind)
    filled = [sheet for sheet in sheets if sheet.head]
    if not filled:
        raise PopbiasError(f"{sheets[0].source} is empty.")
    headed = [layout for sheet in filled if (layout := _by_header(sheet, kind, chosen))]
    if len(headed) != 1 and len(filled) > 1:
        raise PopbiasError(
            f"Cannot tell which to read: {'; '.join(sheet.source for sheet in filled)}. Exactly "
            f"one sheet must have the columns {', '.join(kind.required)}; or save it on its own."
        )
    layout = headed[0] if headed else _by_position(filled[0], kind, chosen)
    positions = list(layout.positions.values())
    if max(positions) >= layout.width or len(set(positions)) < len(positions):
        raise PopbiasError(
            f"{layout.sheet.source} has {layout.width} columns. `columns` must choose a "
            f"different one of them for each role, but it is {dict(chosen)}."
        )
    return layout


def _checked(columns: Chosen | None, kind: Kind) -> Chosen:
    if not isinstance(columns, Mapping | None):
        raise PopbiasError(f"`columns` is {columns!r}. {_how_to_name(kind)}")
    chosen: dict[str, str | int | None] = {}
    for role, column in (columns or {}).items():
        if role not in kind.names:
            raise PopbiasError(f"`columns` has the key {role!r}; use {', '.join(kind.names)}.")
        if isinstance(column, str) and column.isdecimal():
            column = int(column)
        chosen[role] = column
        is_position = type(column) is int and column >= 1
        if not (isinstance(column, str) or is_position or (column, role) == (None, kind.optional)):
            raise PopbiasError(
                f"`columns` gives {column!r} for {role}; give a name, or a position from 1."
            )
    return chosen


def _how_to_name(kind: Kind) -> str:
    header = ",".join(role for role in kind.names if role != "title")
    advice = f"Write a row for each pair under the header {header}"
    if kind is not RATINGS:
        return f"{advice}."
    return (
        f"{advice}, or set `columns` to names or positions, as in "
        "{user: Kunde, item: Film, rating: 3}. For clicks, give rating: null."
    )


def _named_in(cells: list[str], kind: Kind, chosen: Chosen) -> dict[str, list[int]]:
    """For each role that this row names, the best-ranked columns."""
    names = [plain(cell) or cell for cell in cells]
    found: dict[str, list[int]] = {}
    for role in sorted(kind.names, key=lambda role: role not in chosen):
        column = chosen.get(role, "")
        if isinstance(column, int):
            found[role] = [column - 1]
        elif column is not None:
            ranks = [[plain(column) or column]] if column else map(str.split, kind.names[role])
            taken = [at for places in found.values() for at in places if role not in chosen]
            for rank in ranks:
                if places := [
                    at for at, name in enumerate(names) if name in rank and at not in taken
                ]:
                    found[role] = places
                    break
    return found


def _by_header(sheet: Sheet, kind: Kind, chosen: Chosen) -> Layout | None:
    by_position = {role for role, column in chosen.items() if isinstance(column, int)}
    for above, (number, cells) in enumerate(sheet.head):
        found = _named_in(cells, kind, chosen)
        needed = {*kind.required, *(role for role in chosen if chosen[role])}
        if not needed <= set(found) or set(found) <= by_position:
            continue
        for role, places in found.items():
            if len(places) > 1:
                rivals = " or ".join(repr(cells[at]) for at in places)
                raise PopbiasError(
                    f"{sheet.at(number)}: the {role} could be {rivals}. {_how_to_name(kind)}"
                )
        positions = {role: found[role][0] for role in kind.names if role in found}
        layout = Layout(sheet, number + 1, len(cells), cells, positions, _skipped(sheet, above))
        if kind is RATINGS and "rating" not in {*found, *chosen}:
            others = [cell for at, cell in enumerate(cells) if at not in positions.values()]
            if unknown := [cell for cell in others if plain(cell) not in ["", *BYSTANDERS.split()]]:
                raise PopbiasError(
                    f"{sheet.at(number)}: no column has a usual name for a rating. Is it one of "
                    f"{unknown[:10]}? {_how_to_name(kind)}"
                )
        return layout
    return None


def _skipped(sheet: Sheet, above: int) -> list[str]:
    first = f"{sheet.unit} {sheet.head[above][0]}"
    return [f"Skipped what stands above {first} of {sheet.name}."] if above else []


def _by_position(sheet: Sheet, kind: Kind, chosen: Chosen) -> Layout:
    is_title = [len(cells) == 1 or cells[0].startswith("# ") for _, cells in sheet.head]
    if all(is_title):
        raise PopbiasError(
            f"{sheet.at(sheet.head[0][0])}: found only one column, {sheet.head[0][1][0][:80]!r}. "
            f"Separate the columns by commas, semicolons, tabs, spaces or ::. {_how_to_name(kind)}"
        )
    above = is_title.index(False)
    number, notes = sheet.head[above][0], _skipped(sheet, above)
    first, *rest = rows = [cells for _, cells in sheet.head[above:]]
    widths = Counter(map(len, rows))
    # A third cell, the rating or genre, may be empty in most rows.
    width = 3 if max(widths) == 3 else max(widths, key=lambda width: (widths[width], width))
    positions = {role: at - 1 for role, at in chosen.items() if isinstance(at, int)}
    is_header = number == 0 or _is_header(first, rest, kind)
    orders = [order for order in kind.orders if len(order) <= width]
    may_be_matrix = width > MAX_UNNAMED_COLUMNS and kind is not GROUPS
    if any(isinstance(column, str) for column in chosen.values()) or (
        not set(kind.required) <= set(positions)
        and (positions or is_header or may_be_matrix or not orders)
    ):
        wanted = ", ".join(str(chosen.get(role) or role) for role in kind.required)
        raise PopbiasError(
            f"{sheet.at(number)}: cannot find the columns {wanted} in {first[:10]}. "
            f"{_how_to_name(kind)}"
        )
    if not positions:
        order = [role for role in orders[0] if role not in chosen]
        positions = {role: at for at, role in enumerate(order)}
        notes.append(f"{sheet.name} has no header; took its columns as {', '.join(order)}.")
    elif width > 2 and "rating" not in chosen:
        raise PopbiasError(f"{sheet.source}: which column is the rating? {_how_to_name(kind)}")
    elif is_header and (number == 0 or "rating" in positions or _has_usual_name(first, kind)):
        notes.append(f"Took {first[:10]} as the header.")
        return Layout(sheet, number + 1, len(first), first, positions, notes)
    return Layout(sheet, number, width, [], positions, notes)


def _has_usual_name(cells: list[str], kind: Kind) -> bool:
    usual = {name for ranks in kind.names.values() for rank in ranks for name in rank.split()}
    return any(plain(cell) in usual - {"user1", "member1"} for cell in cells)


def _is_header(first: list[str], rest: list[list[str]], kind: Kind) -> bool:
    """Whether a first row that lacks some usual name is nonetheless more like names than data."""
    below = [[row[at] for row in rest if at < len(row)] for at in range(len(first))]
    if first[0] not in below[0] and _has_usual_name(first[:1], kind):
        return True
    recurs = any(cell in column for cell, column in zip(first, below, strict=True) if cell)
    if recurs or any(re.fullmatch(r"[-+\d.,]+", cell) for cell in first):
        return False
    if kind in (RATINGS, SCORES) and not re.search(r"\d", "".join(first[:2])):
        return True
    above_numbers = any(len(column) > 1 and all(map(str.isdecimal, column)) for column in below)
    return above_numbers or _has_usual_name(first, kind)
