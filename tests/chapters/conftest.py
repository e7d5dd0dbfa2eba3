import re
from io import StringIO
from typing import NamedTuple

import pandas as pd
import pytest

from popbias.publish.chapters import find_chapter
from popbias.publish.execute import execute
from popbias.publish.launch import warm_up
from popbias.publish.page import page_html

AWKWARD = ["<b>x</b>", "$a$", "=1+1"]


class Shown(NamedTuple):
    """What a chapter said in words, its CSV, and its page."""

    text: str
    table: pd.DataFrame
    page: str


@pytest.fixture
def run_chapter(tmp_path):
    """Execute a chapter in tmp_path. It must not fail, warn, or write "nan" in a sentence."""

    def run(name, environment=None, **values):
        chapter = find_chapter(name)
        warm_up([find_chapter("groups/table_09").path])
        execution = execute(chapter, values, tmp_path, environment or {})
        assert execution.failure is None, execution.failure.message
        outputs = [each for cell in execution.notebook.cells for each in cell.get("outputs", [])]
        assert [output.text for output in outputs if output.get("name") == "stderr"] == []
        shown = [output for output in outputs if output.output_type == "display_data"]
        text = "\n".join(output.data.get("text/plain", "") for output in shown)
        assert not re.search(r"(?<!np\.)\bnan\b|<NA>|\b1 rows", text)
        table = pd.read_csv(StringIO(execution.result["csv"]))
        return Shown(text, table, page_html(chapter, execution.notebook))

    return run


@pytest.fixture
def files(tmp_path, invent_ratings, invent_genres):
    """A user's files, in which the most popular items and three genres have awkward names."""
    names = dict(zip(["i0", "i1", "i2", "Action", "Comedy", "Drama"], AWKWARD * 2, strict=True))
    invent_ratings().replace(names).to_csv(tmp_path / "<i>mine.csv", index=False)
    invent_genres().replace(names).to_csv(tmp_path / "genres.csv", index=False)
    return {"dataset": "<i>mine.csv", "genres": "genres.csv"}
