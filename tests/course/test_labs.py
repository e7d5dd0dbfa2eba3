"""Execute each lab as the book has it, and as a student gets it."""

import pytest

from popbias.paths import bundled_book
from popbias.publish.chapters import read_chapter, tags
from popbias.publish.execute import execute
from popbias.publish.working_copy import copy_book


@pytest.mark.parametrize("student", [True, False], ids=["blank", "solved"])
@pytest.mark.parametrize("lab", ["lab_01", "lab_02", "lab_03", "lab_04"])
def test_checks_fail_on_the_blank_and_pass_on_the_solution(lab, student, real_data, tmp_path):
    real_data("ml-100k")
    copy_book(bundled_book(), tmp_path, student)
    chapter = read_chapter(f"labs/{lab}", tmp_path / "notebooks" / "labs" / f"{lab}.ipynb")
    execution = execute(chapter, {}, tmp_path, {})
    assert execution.failure is None

    cells = [cell for cell in execution.notebook.cells if cell.cell_type == "code"]
    checks = [str(cell.outputs) for cell in cells if "check" in tags(cell)]
    assert len(checks) == sum("exercise" in tags(cell) for cell in cells) >= 4
    assert all(("pb-bad" if student else "pb-good") in output for output in checks)
    assert any("Waiting." in str(cell.outputs) for cell in cells) == student
    if lab == "lab_03":
        # A widget keeps its callback's errors to itself, so look at what it showed.
        assert "whose profile is" in str(execution.notebook.metadata.widgets)
