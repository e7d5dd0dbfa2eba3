import json

import pandas as pd
import pytest

from popbias.errors import DataUnavailableError, PopbiasError
from popbias.output.spreadsheet import csv_text
from popbias.paths import bundled_book
from popbias.report.calibration import show_likeness, table_csv
from popbias.runs import calibration_run, groups_run, recorded
from popbias.runs.authors import beside_authors

QUICK = {"recommenders": ["SVD++", "NMF"], "repeats": 2}


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("POPBIAS_DATA", str(tmp_path))
    monkeypatch.delenv("POPBIAS_RECOMPUTE", raising=False)
    return tmp_path


@pytest.fixture
def add_stand_in(data_folder, invent_ratings, invent_genres):
    folder = data_folder / "movietweetings"
    folder.mkdir()
    rows = (f"{u[1:]}::{i[1:]}::{int(2 * r)}::0\n" for u, i, r in invent_ratings().to_numpy())
    (folder / "ratings.dat").write_text("".join(rows))
    genres = invent_genres().groupby("item")["genre"].agg("|".join)
    (folder / "movies.dat").write_text("".join(f"{i[1:]}::Film::{g}\n" for i, g in genres.items()))


@pytest.fixture
def add_papers_data(data_folder, invent_ratings, invent_genres):
    folder = data_folder / "yahoo-movies"
    folder.mkdir()
    rows = (f"{u[1:]}\t{i[1:]}\t9\t{int(r)}\n" for u, i, r in invent_ratings().to_numpy())
    (folder / "ydata-ymovies-user-movie-ratings-train-v1_0.txt").write_text("".join(rows))
    genres = invent_genres().groupby("item")["genre"].agg("|".join)
    films = ("\t".join([i[1:], "Film", *["\\N"] * 8, g, *["\\N"] * 23]) for i, g in genres.items())
    (folder / "ydata-ymovies-movie-content-descr-v1_0.txt").write_text("\n".join(films))


def test_without_data_the_defaults_show_the_recorded_run(data_folder):
    run = groups_run("ml-1m")
    assert (run.origin, len(run["results"])) == ("recorded", 144)
    assert calibration_run("ml-20m").label.endswith("a stand-in for MovieLens 20M")


@pytest.mark.parametrize("parameters", [{"seed": 1}, {"dataset": "ml-1m"}, {"top_n": 3}])
def test_other_parameters_never_get_the_recorded_run(data_folder, parameters):
    with pytest.raises(DataUnavailableError, match=r"put ratings\.dat.*ml-1m"):
        groups_run("ml-1m", **parameters)


def test_recompute_forbids_the_recorded_run(data_folder, monkeypatch):
    monkeypatch.setenv("POPBIAS_RECOMPUTE", "1")
    with pytest.raises(DataUnavailableError):
        groups_run("ml-1m")


def test_a_stand_in_is_named_and_never_called_a_reproduction(add_stand_in, capsys):
    run = calibration_run("yahoo-movies", **QUICK)
    assert run.origin == "stand-in"
    assert table_csv(run).loc[0, ["dataset", "stands_in_for"]].tolist() == [
        "movietweetings",
        "yahoo-movies",
    ]
    show_likeness(run)
    shown = capsys.readouterr().out
    assert "Follows" in shown
    assert "reproduced" not in shown
    with pytest.raises(DataUnavailableError, match="Yahoo Movies"):
        calibration_run("yahoo-movies", dataset="yahoo-movies")


def test_the_papers_data_is_compared_point_by_point(add_stand_in, add_papers_data, capsys):
    run = calibration_run("yahoo-movies", **QUICK)
    assert (run.origin, run.is_reproduction) == ("computed", True)
    show_likeness(run)
    assert "not reproduced" in capsys.readouterr().out
    assert beside_authors(run).groupby("panel")["source"].nunique().tolist() == [2]
    assert not calibration_run("yahoo-movies", **QUICK, top_n=3).is_reproduction


def test_a_users_file_is_never_taken_for_the_papers_data(tmp_path, invent_ratings):
    file = tmp_path / "ml-100k"
    invent_ratings().assign(user=lambda r: "=" + r["user"]).to_csv(file, index=False)
    run = groups_run("ml-100k", dataset=file, group_sizes=[6], export=tmp_path / "out")
    assert not run.on_papers_data
    assert run.parameters["protocol"] == "standard"
    assert pd.read_csv(tmp_path / "out" / "members.csv")["user"].str.startswith("'=u").all()


def test_formulas_become_text_and_numbers_stay_numbers():
    table = pd.DataFrame(
        {"item": ["=1+1", "@a", "-7", "-a", None], "value": [-0.1, 1 / 3, 0, 0, 0]}
    )
    lines = ["item,value", "'=1+1,-0.1", "'@a,0.3333333333333333", "-7,0.0", "'-a,0.0", ",0.0"]
    assert csv_text(table).splitlines() == lines


def test_every_recorded_run_opens_and_is_saved_again_unchanged(tmp_path):
    folders = sorted((bundled_book() / "data" / "recorded").iterdir())
    assert len(folders) > 14
    for folder in folders:
        recorded.write(recorded.read(folder), tmp_path / folder.name)
        for file in folder.iterdir():
            assert (tmp_path / folder.name / file.name).read_bytes() == file.read_bytes()


def test_drift_is_found_and_a_later_format_refused(data_folder, tmp_path):
    run = groups_run("ml-1m")
    old, new = tmp_path / "old", tmp_path / "new"
    recorded.write(run, old / "a")
    recorded.write(run, old / "gone")
    run["results"].loc[3, "ndcg"] += 1e-4
    recorded.write(run, new / "a")
    before, now = ({run.name: run for run in folder.iterdir()} for folder in (old, new))
    assert recorded.drift(before, before) == []
    changed, gone = recorded.drift(before, now)
    assert "gone: recorded, but" in gone
    assert "ndcg" in changed
    (old / "a" / "run.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(PopbiasError, match="later popbias"):
        recorded.read(old / "a")
