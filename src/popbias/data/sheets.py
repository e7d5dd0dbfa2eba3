"""Text files, workbooks, Parquet files and DataFrames, all seen as numbered rows of cells."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO, TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from popbias.errors import PopbiasError

MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 1000

HEAD_ROWS = 100
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_32": "UTF-32", "cp1252": "Windows-1252"}
DOUBLE_COLON = "\x1f"  # stands for "::", since CSV libraries take one character
SEPARATORS = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    DOUBLE_COLON: "::",
    " ": "spaces",
    "|": "bars",
}
# On every line, one of these is the separator, whatever the titles and lists of members hold.
UNMISTAKABLE = {" ": r"^\d+ \d", "\t": "\t", DOUBLE_COLON: DOUBLE_COLON}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
ARCHIVES = (".zip", ".gz", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz")

Row = tuple[int, list[str]]


def as_text(value: Any) -> str:
    """A cell as a spreadsheet shows it: 7.0 is "7", and a missing value is empty."""
    if pd.api.types.is_list_like(value):
        return "|".join(map(as_text, value))
    if pd.isna(value):
        return ""
    return str(int(value) if pd.api.types.is_float(value) and value.is_integer() else value)


def trimmed(cells: list[str]) -> list[str]:
    """The cells without spaces around them, up to the last that is not empty."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


@dataclass
class Sheet:
    """Rows of cells. `source` names them in messages, and `form` says how they were stored."""

    source: str
    form: str
    unit: ClassVar[str] = "row"

    def rows(self) -> Iterator[Row]:
        raise NotImplementedError

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that are not empty, in which to look for the header."""
        filled = ((number, kept) for number, cells in self.rows() if (kept := trimmed(cells)))
        head = list(islice(filled, HEAD_ROWS))
        _limit(self.source, max((len(row) for _, row in head), default=0), MAX_COLUMNS, "columns")
        return head

    @property
    def name(self) -> str:
        """The source without its folder, for notes that may end up in a published page."""
        return Path(self.source).name

    def at(self, number: int) -> str:
        return f"{self.source}, {self.unit} {number}"

    def columns(self, start: int, positions: list[int], width: int) -> pd.DataFrame:
        """Some columns of a table that begins at row `start`, indexed by row number."""
        rows = (row for row in self.rows() if row[0] >= start)
        last, blocks = max(positions), []
        while block := list(islice(rows, 2000)):
            for number, cells in block:
                if len(cells) == width:
                    continue
                # A cell too many or too few may have moved the others.
                if trimmed(cells[width:]) or (last < len(cells) < width and trimmed(cells)):
                    raise PopbiasError(
                        f"{self.at(number)}: found {len(cells)} cells, {cells[:10]}, where the "
                        f"table has {width}. Give each row every cell, and put quotes around a "
                        "value that holds the separator."
                    )
                cells += [""] * (width - len(cells))
            chosen = {at: [cells[at] for _, cells in block] for at in positions}
            blocks.append(pd.DataFrame(chosen, [number for number, _ in block], dtype="str"))
        return pd.concat(blocks) if blocks else pd.DataFrame(columns=positions, dtype="str")


@dataclass
class TextSheet(Sheet):
    utf8: bytes
    separator: str
    quoted: bool
    unit = "line"

    def rows(self) -> Iterator[Row]:
        reader = csv.reader(
            TextIOWrapper(BytesIO(self.utf8), encoding="utf-8"),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        number = 1
        try:
            for cells in reader:
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            raise PopbiasError(
                f"{self.at(number)}: cannot split this line ({error}). Check that each quote "
                'is closed, and that a quote within a quoted value is doubled ("").'
            ) from None

    def columns(self, start: int, positions: list[int], width: int) -> pd.DataFrame:
        """Arrow reads a regular table ten times as fast. Any other goes row by row."""
        names = [str(at) for at in range(width)]
        wanted = [str(at) for at in positions]
        padding = (b"  ", b"\n ") if self.separator == " " else (f'{self.separator} "'.encode(),)
        lines = pd.RangeIndex(start, self.utf8.count(b"\n") + 1)
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(self.utf8),
                pyarrow.csv.ReadOptions(skip_rows=start - 1, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.quoted and '"',
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, pa.large_string()), include_columns=wanted
                ),
            )
        except pa.ArrowInvalid:
            table = None
        if table is None or len(table) != len(lines) or any(gap in self.utf8 for gap in padding):
            return super().columns(start, positions, width)
        return table.to_pandas().set_axis(positions, axis="columns").set_axis(lines)


@dataclass
class Worksheet(Sheet):
    cells: list[list[Any]]

    def rows(self) -> Iterator[Row]:
        return ((number, list(map(as_text, row))) for number, row in enumerate(self.cells, 1))


@dataclass
class FrameSheet(Sheet):
    """Row 0 is the header, unless the columns are only numbered."""

    frame: pd.DataFrame

    def rows(self) -> Iterator[Row]:
        names = list(map(str, self.frame.columns))
        if not all(name.isdigit() for name in names):
            yield 0, names
        for start in range(0, len(self.frame), 1000):
            block = self.frame.iloc[start : start + 1000].itertuples(index=False, name=None)
            for number, row in enumerate(block, start + 1):
                yield number, list(map(as_text, row))

    def columns(self, start: int, positions: list[int], width: int) -> pd.DataFrame:
        chosen = self.frame.iloc[start - 1 :, positions].set_axis(positions, axis="columns")
        return chosen.set_axis(pd.RangeIndex(start, len(self.frame) + 1))


def frame_sheet(frame: pd.DataFrame, source: str, form: str = "DataFrame") -> Sheet:
    if not isinstance(frame, pd.DataFrame):
        raise PopbiasError(f"{source} must be a pandas DataFrame, not {type(frame).__name__}.")
    _limit(source, len(frame), MAX_ROWS, "rows")
    in_index = [name for name in frame.index.names if name and name not in frame.columns]
    return FrameSheet(source, form, frame.reset_index(in_index) if in_index else frame)


def open_sheets(path: str | Path, bars: bool = True) -> list[Sheet]:
    """A file's table, or each of a workbook's. `bars` says whether | may separate columns."""
    if not isinstance(path, str | Path):
        raise PopbiasError(
            f"Expected the path of a file, not {type(path).__name__}. "
            "For DataFrames, use Dataset.from_frames."
        )
    file, source = Path(path).expanduser(), str(path)
    suffix = file.suffix.lower()
    try:
        if file.is_dir():
            raise PopbiasError(f"{source} is a folder. Give the path of one file in it.")
        if not file.is_file():
            raise PopbiasError(f"There is no file {source} (looked for {file.absolute()}).")
        if suffix in ARCHIVES:
            raise PopbiasError(f"{source} is an archive. Unpack it, and give the file inside.")
        most = MAX_WORKBOOK_BYTES if suffix in WORKBOOKS else MAX_BYTES
        _limit(source, file.stat().st_size, most, "bytes")
        if suffix in WORKBOOKS:
            return _open_workbook(file, source)
        return [
            _open_parquet(file, source) if suffix in PARQUET else _open_text(file, source, bars)
        ]
    except OSError as error:
        raise PopbiasError(f"Cannot read {source}: {error.strerror or error}.") from None


def _limit(source: str, found: int, most: int, unit: str) -> None:
    if found > most:
        raise PopbiasError(
            f"{source} has {found:,} {unit}, and the limit is {most:,}. "
            "Export a smaller part of it, in long form and with only the columns that are needed."
        )


def _open_text(file: Path, source: str, bars: bool) -> Sheet:
    from charset_normalizer import from_bytes
    from clevercsv import Detector

    # Ids are not prose, so no encoding is ruled out for looking odd: the first that fits is taken.
    fitting = from_bytes(file.read_bytes(), cp_isolation=list(ENCODINGS), threshold=math.inf)
    match = min(fitting, key=lambda match: list(ENCODINGS).index(match.encoding), default=None)
    if match is None or "\0" in str(match)[:100]:
        raise PopbiasError(
            f"{source} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8; "
            "if it is a workbook or Parquet, end its name in .xlsx or .parquet."
        )
    encoding, text = ENCODINGS[match.encoding], str(match)
    del fitting, match
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.endswith("\n"):
        text += "\n"
    _limit(source, text.count("\n"), MAX_ROWS, "lines")

    sample = _sample(text)
    separators = [mark for mark in SEPARATORS if bars or mark != "|"]
    for mark, sign in UNMISTAKABLE.items():
        if all(re.search(sign, line) for line in sample.split("\n")):
            separators = [mark]
    dialect = Detector().detect(sample, delimiters=separators) if sample else None
    separator = (dialect and dialect.delimiter) or ","
    if separator == DOUBLE_COLON:
        text = text.replace("::", DOUBLE_COLON)
    bare_quotes = separator == "\t" and '"' in sample and not (dialect and dialect.quotechar)
    form = f"{encoding} text, separated by {SEPARATORS[separator]}"
    quoted = separator != DOUBLE_COLON and not bare_quotes
    return TextSheet(source, form, text.encode(), separator, quoted)


def _sample(text: str) -> str:
    """The first lines, without the padding that would pass for a separator."""
    lines = [line.strip(" ") for line in text[:50_000].split("\n")[:-1] if line.strip()]
    sample = re.sub(" +", " ", "\n".join(lines[:HEAD_ROWS])).replace("::", DOUBLE_COLON)
    return re.sub(" ?([,;|\t]) ?", r"\1", sample)


def _open_workbook(file: Path, source: str) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(BytesIO(file.read_bytes())) as book:
            return [
                Worksheet(
                    f"{source}, sheet {name!r}",
                    "a workbook",
                    book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                        skip_empty_area=False
                    ),
                )
                for name in book.sheet_names
            ]
    except CalamineError as error:
        raise PopbiasError(
            f"{source} cannot be read as a workbook ({error}). Save it again, without a "
            "password; if it is text, end its name in .csv."
        ) from None


def _open_parquet(file: Path, source: str) -> Sheet:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(file) as table:
            _limit(source, table.metadata.num_rows, MAX_ROWS, "rows")
            frame = table.read().to_pandas(integer_object_nulls=True)
    except pa.ArrowException as error:
        raise PopbiasError(
            f"{source} cannot be read as Parquet ({error}). Export it again."
        ) from None
    return frame_sheet(frame, source, "Parquet")
