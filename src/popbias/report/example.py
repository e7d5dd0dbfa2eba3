"""Yalcin and Bilge's worked example: its matrix, and our tables against the printed ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from popbias.claims import published
from popbias.report.provenance import offer_csv
from popbias.report.tables import ORANGE, show_table, tint
from popbias.report.text import joined, note
from popbias.settings import ExampleSettings
from popbias.settings.parameters import Request


@dataclass(frozen=True)
class Example:
    """One of Tables 1 to 6, with its checked parameters. `ratings` is members × items."""

    number: int
    settings: ExampleSettings
    ratings: pd.DataFrame

    @property
    def is_papers(self) -> bool:
        """Whether the matrix and the other parameters are the paper's."""
        same_matrix = self.ratings.equals(published.worked_example(1))
        return same_matrix and self.settings.changes().keys() <= {"matrix"}

    def compare(self, table: pd.DataFrame, explanation: str = "") -> None:
        """The verdict against the printed table, with an `explanation` of the cells that differ."""
        if not self.is_papers:
            note("No comparison.", "These are not the paper's parameters.")
            return
        rows = [" ".join(row) if isinstance(row, tuple) else row for row in table.index]
        printed = published.worked_example(self.number).loc[rows].set_axis(table.index)
        same = np.isclose(table, printed, rtol=0, atol=0.00501, equal_nan=True)
        if same.all():
            note("Reproduced.", f"All {same.size} cells match the printed table.", kind="good")
            return
        styles = pd.DataFrame(np.where(same, "", tint(ORANGE)), table.index, table.columns)
        show_table(printed, "As printed. Orange differs from ours.", digits=None, styles=styles)
        matching = f"{same.sum()} of {same.size} cells match the printed table."
        note("Reproduced, apart from misprints.", matching, explanation, kind="part")

    def offer_csv(self, table: pd.DataFrame, *labels: str) -> None:
        """The chapter's CSV, with the row labels in columns called `labels`."""
        rows = table.rename_axis(list(labels)).reset_index()
        offer_csv(rows, f"table_{self.number:02}", **self.settings.model_dump(exclude_unset=True))


def worked_example(number: int, cell: Mapping[str, Any]) -> Example:
    """Check the parameters among a notebook's variables, and say whether they are the paper's."""
    settings = Request.of(ExampleSettings, cell).settings
    ratings = pd.DataFrame(settings.matrix or published.worked_example(1).to_numpy(), dtype=float)
    ratings = ratings.rename(index=lambda n: f"u{n + 1}", columns=lambda n: f"i{n + 1}")
    example = Example(number, settings, ratings)
    source = "the paper's worked example" if example.is_papers else "your parameters"
    note(f"Computed now from {source}.", "No data set is needed.")
    return example


def winners(table: pd.DataFrame) -> str:
    """Each row's best item in words, as in `Avg picks i3; AU ties i2 and i5`."""
    phrases = []
    for name, row in table.iterrows():
        best = row.index[np.isclose(row, row.max())]
        verb = "picks" if len(best) == 1 else "ties"
        phrases.append(f"{name} {verb} {joined(best)}" if len(best) else f"{name} has no item left")
    return "; ".join(phrases) + "."
