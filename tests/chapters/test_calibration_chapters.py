"""The chapters on Souza and Manzato, with and without the data, and with other parameters."""

import base64
import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest

from popbias.calibration.splits import Split
from popbias.data import load
from popbias.errors import PopbiasError
from popbias.publish.chapters import find_chapter
from popbias.report import calibration as comments
from popbias.runs import calibration_run
from popbias.runs.authors import authors_run, beside_authors
from popbias.runs.walkthrough import walkthrough_run
from popbias.settings import CalibrationSettings

PAPERS_DATA = ["Yahoo Movies", "MovieLens 20M", "Yahoo Songs"]
MEASURES = ["mrr", "mrmc_genre", "mrmc_popularity", "ltc"]
POINT = ["recommender", "calibration", "tradeoff"]


def drawings(page):
    figures = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    return [base64.b64decode(figure).decode() for figure in figures]


def words_in(drawing):
    return unescape(" ".join(re.findall(r">([^<>]+)</text>", drawing)))


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    """An empty POPBIAS_DATA, so that chapters show their recorded runs."""
    folder = tmp_path / "data"
    folder.mkdir()
    monkeypatch.setenv("POPBIAS_DATA", str(folder))
    monkeypatch.delenv("POPBIAS_RECOMPUTE", raising=False)
    return folder


@pytest.fixture
def add_yahoo_songs(data_folder, invent_ratings):
    folder = data_folder / "yahoo-songs"
    folder.mkdir()
    rows = (f"{u[1:]}\t{i[1:]}\t{int(r)}\n" for u, i, r in invent_ratings(users=90).to_numpy())
    (folder / "train_0.txt").write_text("".join(rows))
    songs = (f"{song}\t1\t1\t{1 + song % 2}\n" for song in range(80))
    (folder / "song-attributes.txt").write_text("".join(songs))
    (folder / "genre-hierarchy.txt").write_text("1\t1\t1\tRock\n2\t2\t1\tJazz\n")


@pytest.mark.parametrize("number", range(2, 14))
def test_a_figure_carries_the_authors_curves_without_any_data(run_chapter, data_folder, number):
    text, table, page = run_chapter(f"calibration/figure_{number:02}")
    (drawing,) = drawings(page)
    title, measure = PAPERS_DATA[(number - 2) // 4], MEASURES[(number - 2) % 4]
    assert f"Authors, on {title}" in words_in(drawing)
    assert words_in(drawing).count("Ours, on") == (2 if number == 6 else 1)
    assert "recorded from their raw results" in text
    assert "Their correlation over 96 points" in text
    assert f"tested on the authors' own runs on {title}" in text
    ends = [measure, f"{measure}_min", f"{measure}_max"]
    assert list(table) == ["dataset", *POINT, *ends, "stands_in_for"]
    assert len(table) == 176


def test_the_downloaded_files_give_the_same_figure(run_chapter, data_folder, real_data):
    without = run_chapter("calibration/figure_10")
    (data_folder / "souza-manzato-runs").symlink_to(real_data("souza-manzato-runs"))
    with_them = run_chapter("calibration/figure_10")
    assert "computed now from their raw results" in with_them.text
    assert drawings(with_them.page) == drawings(without.page)


@pytest.mark.parametrize("dataset", ["yahoo-movies", "ml-20m", "yahoo-songs"])
def test_the_points_drawn_for_the_authors_are_theirs(data_folder, dataset):
    drawn = beside_authors(calibration_run(dataset)).query("source == 'Authors'")
    theirs = authors_run()["curves"].query("dataset == @dataset")
    assert len(drawn.merge(theirs, on=[*POINT, *MEASURES])) == len(drawn) == 96


def test_one_edit_plots_another_measure(data_folder, capsys):
    notebook = json.loads(find_chapter("calibration/figure_02").path.read_bytes())
    code = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    variables = {}
    exec("\n".join(code).replace('measure = "mrr"', 'measure = "ltc"'), variables)
    first_line = variables["grid"].axes[0, 0].lines[0]
    expected = authors_run()["curves"].query("dataset == 'yahoo-movies'").head(6)
    assert list(first_line.get_ydata()) == pytest.approx(expected["ltc"].tolist())
    assert "has the best LTC" in capsys.readouterr().out


def test_table_3_has_the_printed_the_corrected_and_both_stand_ins(run_chapter, data_folder):
    text, table, _ = run_chapter("calibration/table_03")
    assert re.search(r"Printed +Corrected +Ours +Ours 2", text)
    assert re.search(r"SlopeOne +0\.031 +0\.311 ", text)
    assert "not shown to follow the authors' MRR. C17. Personalized is more accurate" in text
    assert (len(table), set(table["dataset"])) == (16, {"ml-1m-liked"})


def test_the_chapter_on_the_authors_runs(run_chapter, data_folder):
    text, table, _ = run_chapter("findings/authors_runs")
    assert list(table) == [
        "table",
        "recommender",
        "calibration",
        "measure",
        "printed",
        "median",
        "mean",
    ]
    assert len(table) == 384
    assert "363 of the 384 measured cells" in text
    assert "Measured cells that differ from the runs: 21." in text
    assert "384 of the 384" in run_chapter("findings/authors_runs", tolerance=1).text


def test_the_authors_runs_are_refused_as_a_data_set():
    with pytest.raises(PopbiasError, match="holds no ratings"):
        find_chapter("calibration/figure_02").parse({"dataset": "souza-manzato-runs"})


def test_on_the_papers_data_ours_are_drawn_over_theirs(run_chapter, add_yahoo_songs):
    text, _, page = run_chapter("calibration/figure_13", recommenders="SlopeOne")
    words = words_in(drawings(page)[0])
    assert all(word in words for word in ["Yahoo Songs", "Authors", "Ours"])
    assert "Ours, on" not in words
    assert "In the authors' runs" in text


@pytest.mark.parametrize("sample", [None, 70])
def test_another_sample_of_yahoo_songs_is_no_reproduction(run_chapter, add_yahoo_songs, sample):
    text, _, _ = run_chapter("calibration/table_04", recommenders="SlopeOne", sample=sample)
    assert ("Printed" in text) == ("Verdict" in text) == (sample is None)
    assert ("not a reproduction. This run departs from the paper in sample" in text) == bool(sample)


@pytest.mark.parametrize("name", ["table_03", "figure_06", "figure_07"])
@pytest.mark.parametrize("with_genres", [True, False])
def test_a_chapter_with_one_of_everything(run_chapter, files, name, with_genres):
    one = {"recommenders": "NMF", "tradeoffs": 0.5, "repeats": 1, "measures": "gini"}
    files = files if with_genres else {"dataset": files["dataset"]}
    text, table, page = run_chapter(f"calibration/{name}", **files, **one)
    assert len(table) == (4 if with_genres else 2) + name.startswith("table")
    assert table["gini"].between(0, 1).all()
    assert ("Gini" in text) == name.startswith("table")
    assert ("No genres" in text) != with_genres
    assert len(drawings(page)) == (with_genres or name != "figure_07")
    assert not re.search("holds|fails|reproduced|bands span|[Aa]uthors", text)
    assert "<i>mine" not in page


def test_users_without_candidates_are_counted_by_recommender(tmp_path, invent_ratings, capsys):
    ratings = invent_ratings(users=120)
    is_test = ratings.groupby("user").cumcount() < 3
    ratings[~is_test].to_csv(tmp_path / "train.csv", index=False)
    ratings[is_test].to_csv(tmp_path / "test.csv", index=False)
    scored = ratings[is_test & ratings["user"].isin([f"u{user}" for user in range(13)])]
    scored.rename(columns={"rating": "score"}).to_csv(tmp_path / "model.csv", index=False)
    files = {"dataset": "train.csv", "test": "test.csv", "scores": "model.csv"}
    files = {name: tmp_path / file for name, file in files.items()}
    comments.show_caveats(calibration_run("ml-20m", recommenders="EASE", tradeoffs=1, **files))
    assert "no candidates, left out of MRMC and ΔGAP: 107 with model." in capsys.readouterr().out


@pytest.mark.parametrize(("lead", "who"), [(0.03, "CP leads"), (0.01, "CP and Genres tie")])
def test_a_lead_within_the_spread_between_repeats_is_a_tie(tmp_path, files, capsys, lead, who):
    run = calibration_run("ml-20m", dataset=tmp_path / files["dataset"], recommenders="EASE")
    run.tables["runs"] = pd.DataFrame(
        {"recommender": "EASE", "calibration": name, "tradeoff": 1, "mrr": level + noise}
        for name, level in {"CP": lead, "Genres": 0}.items()
        for noise in (0.1, 0.11, 0.12)
    )
    comments.say_who_leads("mrr", run)
    assert f": {who} for EASE." in capsys.readouterr().out


def test_figure_1_follows_equations_2_and_3_under_the_codes_protocol(tmp_path, files):
    files = {name: tmp_path / file for name, file in files.items()}
    run = walkthrough_run(**files, protocol="reported", user="u1")
    dataset = load(files["dataset"], genres=files["genres"])
    train = Split(dataset, CalibrationSettings()).parts[0]
    belongs = pd.crosstab(dataset.genres["item"], dataset.genres["genre"], normalize="index")
    weights = {"profile": train[train["user"] == "u1"].set_index("item")["rating"]}
    weights |= {when: rows.set_index("item")["rank"] for when, rows in run["lists"].groupby("list")}
    shares = run["shares"].query("of == 'genres'").set_index("class")
    for name, weight in weights.items():
        expected = np.average(belongs.loc[weight.index, shares.index], axis=0, weights=weight)
        assert shares[name].tolist() == pytest.approx(expected.tolist())


def test_users_text_stays_text_in_the_page_the_figure_and_the_csv(
    run_chapter, files, invent_ratings
):
    rated = invent_ratings().query("item in ['i0', 'i1', 'i2']")["user"]
    user = min(set(invent_ratings()["user"]) - set(rated), default=rated.value_counts().idxmin())
    values = {"user": user, "recommender": "MostPopular", "top_n": 70}
    _, table, page = run_chapter("calibration/figure_01", **files, **values)
    for shown in (page, drawings(page)[-1]):
        assert "&lt;b&gt;x&lt;/b&gt;" in shown
        assert "$a$" in shown
        assert "<b>x</b>" not in shown
    assert table["genres"].str.startswith("'=1+1").any()
    assert not table["genres"].str.startswith("=").any()
