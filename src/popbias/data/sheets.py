"""Text files, workbooks, Parquet files and DataFrames, all seen as numbered rows of cells."""

import lzma
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO, TextIOWrapper
from itertools import filterfalse, islice
from pathlib import Path
from statistics import mode
from typing import Any, TypeAlias
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, json

from popbias.errors import PopbiasError

MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 1000

HEAD_ROWS = 100
# Unicode, and what Windows saves in Western and Central Europe, in Cyrillic and in East Asia.
ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250",
    "cp1251", "gb18030", "big5", "cp932", "euc-jp", "cp949",
)  # fmt: skip
# Lone accented letters fit any alphabet, so they are no evidence against Windows-1252.
_NOT_JUST_ACCENTS = rb"[\x80-\x9f\0]|[\xa0-\xff]{2}|[A-Za-z][\xa1-\xb3\xb9-\xbf][a-z]"
DOUBLE_COLON = "\x1f"  # stands for "::", since CSV libraries take one character
SEPARATORS = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    DOUBLE_COLON: "::",
    " ": "spaces",
    "|": "bars",
}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
ARCHIVES = (".7z", ".rar", ".tar", ".tgz")

Source: TypeAlias = str | Path | pd.DataFrame
Row = tuple[int, list[str]]


def as_text(value: Any) -> str:
    """A cell as a spreadsheet shows it: 7.0 is "7", and a missing value is empty."""
    if isinstance(value, dict):
        return str(value)
    if pd.api.types.is_list_like(value):
        return "|".join(map(as_text, value))
    if pd.isna(value):
        return ""
    return str(int(value) if pd.api.types.is_float(value) and value.is_integer() else value)


def trimmed(cells: Any) -> list[str]:
    """The cells as text without spaces around them, up to the last that is not empty."""
    kept = [as_text(cell).strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


@dataclass
class Sheet:
    """Rows of cells. `source` names them in messages, and `form` says how they were stored.

    Rows of one width share a block, whose index is their line or row numbers.
    """

    source: str
    form: str
    blocks: list[pd.DataFrame]
    unit: str = "row"

    def rows(self, most: int | None = None) -> list[Row]:
        """The rows that are not empty, in order."""
        found: list[Row] = []
        for block in self.blocks:
            size = most or len(block) or 1
            parts = (block.iloc[at : at + size] for at in range(0, len(block), size))
            rows = (row for part in parts for row in part.itertuples(name=None))
            found += islice(((row[0], cells) for row in rows if (cells := trimmed(row[1:]))), most)
        return sorted(found)[:most]

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, in which to look for the header."""
        return self.rows(HEAD_ROWS)

    @property
    def name(self) -> str:
        """The source without its folder, for what may end up in a published page."""
        return Path(self.source).name

    def at(self, number: int) -> str:
        return f"{self.source}, {self.unit} {number}"

    def columns(self, start: int, positions: list[int], width: int) -> pd.DataFrame:
        """Some columns of a table that begins at row `start`, indexed by row number."""
        blocks = [block.loc[start:] for block in self.blocks if len(block.loc[start:])]
        for block in blocks:
            # A cell too many or too few may have moved the others.
            count = block.shape[1]
            is_short = min(max(positions), 2) < count < width
            doubtful = block if is_short else block.iloc[:, width:]
            for _, column in doubtful.items():
                filled = column.fillna("").astype("str").str.strip() != ""
                for number in block.index[filled][:1]:
                    raise PopbiasError(
                        f"{self.at(number)}: found {count} cells, {trimmed(block.loc[number])[:10]}"
                        f", where the table has {width}. Give each row every cell, and put quotes "
                        "around a value that holds the separator."
                    )
        tables = [block.reindex(columns=positions, fill_value="") for block in blocks]
        return pd.concat(tables or [pd.DataFrame(columns=positions, dtype="str")]).sort_index()


def open_sheets(source: Source, label: str, bars: bool = True) -> list[Sheet]:
    """The table of a file or DataFrame, or each of a workbook's.

    `label` names a DataFrame in messages. `bars` says whether | may separate columns.
    """
    if isinstance(source, pd.DataFrame):
        return [_frame_sheet(source, label, "a DataFrame")]
    if not isinstance(source, str | Path):
        raise PopbiasError(
            f"{label} must be a pandas DataFrame or a file's path, not {type(source).__name__}."
        )
    file, name = Path(source).expanduser(), str(source)
    try:
        if file.is_dir():
            raise PopbiasError(f"{name} is a folder. Give the path of one file in it.")
        if not file.is_file():
            raise PopbiasError(f"There is no file {name} (looked for {file.absolute()}).")
        _limit(name, file.stat().st_size, MAX_BYTES, "bytes")
        content, suffix = _unpacked(file, name)
    # zipfile raises RuntimeError for a password or an unknown method.
    except (OSError, EOFError, RuntimeError, BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise PopbiasError(
            f"Cannot read {name}: {getattr(error, 'strerror', 0) or error}."
        ) from None
    if suffix in ARCHIVES:
        raise PopbiasError(f"{name} is an archive. Unpack it, and give the file inside.")
    if suffix in WORKBOOKS:
        return _open_workbook(content, name)
    return [_open_parquet(content, name) if suffix in PARQUET else _open_text(content, name, bars)]


def _limit(source: str, found: int, most: int, unit: str) -> None:
    if found > most:
        raise PopbiasError(
            f"{source} has {found:,} {unit}, and the limit is {most:,}. "
            "Export a smaller part of it, in long form and with only the columns that are needed."
        )


def _unpacked(file: Path, source: str) -> tuple[bytes, str]:
    """A file's content, and the suffix that says what it is."""
    suffix, inner = file.suffix.lower(), file.stem
    if suffix not in COMPRESSED:
        return file.read_bytes(), suffix
    stream: Any
    if suffix == ".zip":
        with ZipFile(file) as archive:
            names = [name for name in archive.namelist() if re.search(r"(^|/)[^./][^/]*$", name)]
            if len(names) != 1:
                raise PopbiasError(f"{source} holds {names[:10]}. Unpack it, and give one file.")
            inner, stream = names[0], archive.open(names[0])
    elif suffix == ".xz":
        stream = lzma.LZMAFile(file)  # noqa: SIM115
    else:
        stream = pa.input_stream(file, {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}[suffix])
    with stream, BytesIO() as content:
        while content.write(stream.read(1 << 24)):
            _limit(source, content.tell(), MAX_BYTES, "bytes or more when unpacked")
        return content.getvalue(), Path(inner).suffix.lower()


def _decoded(content: bytes, source: str) -> tuple[str, str]:
    """The text, with plain line ends, and the name of its encoding."""
    import chardet

    # Only lines that are not ASCII tell encodings apart, and a large file may have just one.
    lines = [] if content.isascii() else filterfalse(bytes.isascii, BytesIO(content))
    evidence = b"".join(islice(lines, 5000)) or content[:1000]
    if not evidence.isascii() and not re.search(_NOT_JUST_ACCENTS, evidence):
        evidence = b""
    found = chardet.detect(evidence, include_encodings=ENCODINGS, empty_input_encoding="cp1252")
    encoding = found["encoding"]
    advice = "Save it as CSV in UTF-8; if it is a workbook or Parquet, name it .xlsx or .parquet."
    if encoding is None:
        raise PopbiasError(f"{source} is not text. {advice}")
    try:
        return TextIOWrapper(BytesIO(content), encoding).read(), encoding
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise PopbiasError(f"{source}, line {line} is not {encoding} text. {advice}") from None


def _open_text(content: bytes, source: str, bars: bool) -> Sheet:
    from clevercsv import Detector

    text, encoding = _decoded(content, source)
    _limit(source, text.count("\n"), MAX_ROWS, "lines")
    if re.match(r'[\s\[]*\{\s*"', text):
        return _open_json_lines(text, source)
    lines = list(filter(str.strip, text[:50_000].split("\n")))[:HEAD_ROWS]
    sample = "\n".join(lines).replace("::", DOUBLE_COLON).replace("\0", "")
    marks = [mark for mark in SEPARATORS if bars or mark != "|"]
    if all("\t" in line for line in lines):  # no title or list holds tabs
        marks = ["\t"]
    dialect = Detector().detect(sample, marks, method="consistency")
    mark = (dialect and dialect.delimiter) or ","
    # Files with :: or tabs are often written with no quoting, so a quote is part of a title.
    quoted = mark not in (DOUBLE_COLON, "\t") or bool(dialect and dialect.quotechar == '"')
    quoted &= mark != DOUBLE_COLON and '"' in text
    if mark == DOUBLE_COLON:
        text = text.replace("::", DOUBLE_COLON)
    elif any(gap in text for gap in (("  ", "\n ") if mark == " " else (f'{mark} "',))):
        # Arrow has no option to skip the spaces before a cell.
        text = re.sub(rf'("[^"\n]*")|(?<![^{mark}\n]) +', r"\1", text)
    sheet = Sheet(source, f"{encoding} text, separated by {SEPARATORS[mark]}", [], "line")
    usual_width = mode(line.count(mark) + 1 for line in sample.split("\n"))
    text = text if text.endswith("\n") else f"{text}\n"
    sheet.blocks = _blocks(text, sheet, mark, quoted, usual_width)
    return sheet


def _blocks(text: str, sheet: Sheet, mark: str, quoted: bool, width: int) -> list[pd.DataFrame]:
    """Parse the text. Arrow reads one width at a time, and hands over the rows of any other."""
    others: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: csv.InvalidRow) -> str:
        others[row.actual_columns][row.number] = row.text
        return "skip"

    def parse(rows: str, width: int) -> pd.DataFrame:
        _limit(sheet.source, width, MAX_COLUMNS, "columns")
        names = list(map(str, range(width)))
        table = csv.read_csv(
            pa.BufferReader(rows.encode()),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            csv.ParseOptions(
                delimiter=mark,
                quote_char=quoted and '"',
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
        return table.to_pandas().set_axis(range(width), axis="columns")

    try:
        usual = parse(text, width)
    except pa.ArrowInvalid as error:
        _check_quotes(text, sheet, mark)
        raise PopbiasError(f"{sheet.source} cannot be read as a table ({error}).") from None
    aside = [number for rows in others.values() for number in rows]
    count = len(usual) + len(aside)
    has_long_cells = count != text.count("\n")
    if has_long_cells:
        _check_quotes(text, sheet, mark)
    blocks = [usual.set_axis(pd.RangeIndex(1, count + 1).difference(aside))]
    for other_width, rows in list(others.items()):
        blocks.append(parse("\n".join(rows.values()) + "\n", other_width).set_axis(list(rows)))
    if not has_long_cells:
        return blocks
    # A quoted line break moves all later rows down a line.
    heights = np.ones(count + 1, dtype=int)
    for block in blocks:
        for _, cells in block.items():
            heights[block.index] += cells.str.count("\n").to_numpy()
    first_lines = heights.cumsum()
    return [block.set_axis(first_lines[block.index - 1]) for block in blocks]


def _check_quotes(text: str, sheet: Sheet, mark: str) -> None:
    """Refuse a quote that is not closed, since it would swallow the rows after it."""
    for cell in re.finditer(rf'(?<![^{mark}\n])"(?:[^"]++|"")*+(" *[{mark}\n])?', text):
        if not cell[1]:
            line = text.count("\n", 0, cell.start()) + 1
            raise PopbiasError(
                f"{sheet.at(line)}: cannot split this line. Check that each quote is closed, and "
                'that a quote within a quoted value is doubled ("").'
            )


def _frame_sheet(frame: pd.DataFrame, source: str, form: str, unit: str = "row") -> Sheet:
    """Row 0 is the header, unless the columns are only numbered."""
    _limit(source, len(frame), MAX_ROWS, "rows")
    _limit(source, frame.shape[1], MAX_COLUMNS, "columns")
    if in_index := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(in_index)
    names = list(map(str, frame.columns))
    header = [] if all(map(str.isdigit, names)) else [pd.DataFrame([names])]
    body = frame.set_axis(range(len(names)), axis="columns").set_axis(range(1, len(frame) + 1))
    return Sheet(source, form, [*header, body], unit)


def _open_json_lines(text: str, source: str) -> Sheet:
    try:
        table = json.read_json(pa.BufferReader(text.encode()), json.ReadOptions(block_size=1 << 24))
    except pa.ArrowException as error:
        raise PopbiasError(
            f"{source} cannot be read as JSON Lines ({error}; rows count from 0). Write one object "
            "on each line, with no list around them, and one type of value for each key."
        ) from None
    unit = "line" if len(table) == text.rstrip().count("\n") + 1 else "object"
    return _frame_sheet(table.to_pandas(integer_object_nulls=True), source, "JSON Lines", unit)


def _open_workbook(content: bytes, source: str) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    _limit(source, len(content), MAX_WORKBOOK_BYTES, "bytes")
    sheets = []
    try:
        if is_zipfile(BytesIO(content)):
            size = sum(part.file_size for part in ZipFile(BytesIO(content)).infolist())
            _limit(source, size, MAX_BYTES, "bytes when unpacked")
        with CalamineWorkbook.from_filelike(BytesIO(content)) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(skip_empty_area=False)
                cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object)
                _limit(source, cells.shape[1], MAX_COLUMNS, "columns")
                sheets.append(Sheet(f"{source}, sheet {name!r}", "a workbook", [cells]))
    except (CalamineError, BadZipFile) as error:
        raise PopbiasError(
            f"{source} cannot be read as a workbook ({error}). Save it again, without a "
            "password; if it is text, end its name in .csv."
        ) from None
    return sheets


def _open_parquet(content: bytes, source: str) -> Sheet:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(pa.BufferReader(content)) as table:
            _limit(source, table.metadata.num_rows, MAX_ROWS, "rows")
            parts = map(table.metadata.row_group, range(table.num_row_groups))
            size = sum(part.total_byte_size for part in parts)
            _limit(source, size, MAX_BYTES, "bytes when unpacked")
            frame = table.read().to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise PopbiasError(
            f"{source} cannot be read as Parquet ({error}). Export it again."
        ) from None
    return _frame_sheet(frame, source, "Parquet")
