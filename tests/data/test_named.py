"""Each named data set's preparation, on invented files in its format."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from popbias.data import CATALOGUE, STAND_INS, load, paper_counts, stamp
from popbias.data.command import answer
from popbias.data.named import LASTFM_GENRES
from popbias.errors import DataUnavailableError, PopbiasError

RATED = [name for name, entry in CATALOGUE.items() if entry.scale]

pytestmark = pytest.mark.usefixtures("empty_store")


@pytest.fixture
def place(write):
    def put(name, *contents, encoding="utf-8"):
        entry = CATALOGUE[name]
        for file, content in zip(entry.files, contents, strict=True):
            write(content, f"data/{entry.folder}/{file}", encoding)

    return put


def lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def sizes(dataset):
    return (*dataset.ratings[["user", "item"]].nunique(), len(dataset.ratings))


def test_ml_100k_keeps_films_of_unknown_genre_until_asked(place, tiny_ml_100k, write):
    place("ml-100k", *tiny_ml_100k[0].values())
    dataset = load("ml-100k")
    assert dataset.ratings.to_numpy().tolist() == [["1", "1", 5], ["1", "2", 4], ["2", "1", 3]]
    assert dataset.genres.to_numpy().tolist() == [["1", "Comedy"], ["1", "Romance"]]
    assert (dataset.scale, dataset.titles["1"]) == ((1, 5), "Amélie (2001)")
    assert len(dataset.with_genres_only().ratings) == 2
    own = load("ml-100k", genres=write("item,genre\n2,War\n"))
    assert own.genres.to_numpy().tolist() == [["2", "War"]]


@pytest.mark.parametrize(("name", "enough"), [("ml-20m", 180), ("ml-1m-liked", 10)])
def test_liked_films_are_filtered_by_user_and_then_by_item_once(place, name, enough):
    rows = [(user, item, 4, 0) for user in range(10) for item in range(1, enough)]
    rows += [(user, 500 + user, 5, 0) for user in range(10)]  # lifts the user, and is then dropped
    rows += [(99, item, 4 if item else 3, 0) for item in range(enough)]  # one short of enough
    if name == "ml-20m":
        place(name, "u,m,r,t\n" + lines(rows, ","), 'movieId,title,genres\n1,"A, The",War|Drama\n')
    else:
        place(name, lines(rows, "::"), "1::A, The::War|Drama\n")
    dataset = load(name)
    assert sizes(dataset) == (10, enough - 1, 10 * (enough - 1))
    assert dataset.titles["1"] == "A, The"
    assert dataset.genres["genre"].tolist() == ["Drama", "War"]


def test_ciao_keeps_more_than_20_and_drops_repeats_and_zeros(tmp_path):
    rows = [(user, item, 1, 3, 1) for user in range(21) for item in range(21)]
    rows += [(50, item, 1, 3, 1) for item in range(20)] + [(0, 0, 1, 5, 1), (0, 1, 1, 0, 1)]
    (tmp_path / "data/ciao").mkdir(parents=True)
    savemat(tmp_path / "data/ciao/rating.mat", {"rating": np.array(rows)})
    dataset = load("ciao")
    assert sizes(dataset) == (21, 21, 440)
    assert dataset.ratings.iloc[0].tolist() == ["0", "0", 5]
    counts = paper_counts("ciao")
    assert (counts["ratings"], counts["ratings_at_least_20"]) == (443, 463)


def test_camra_has_households_and_zero_is_a_rating(place):
    place("camra2011", "1 5 0\n", "2 5 80\n", "9 1,2\n", "9 6 70\n", "9 6 70\n")
    dataset = load("camra2011")
    assert dataset.ratings["rating"].tolist() == [0, 80]
    assert dataset.groups.to_numpy().tolist() == [["9", "1"], ["9", "2"]]
    counts = paper_counts("camra2011")
    assert (counts["items"], counts["rated_items"], counts["group_ratings"]) == (2, 1, 2)


def test_movietweetings_drops_films_before_users(place):
    rows = [(user, f"00{item + user}", 7, 0) for user in (0, 1) for item in range(10)]
    films = [(f"00{item}", "A: B", "War" if item else "") for item in range(11)]
    place("movietweetings", lines(rows, "::"), lines(films, "::"))
    ratings = load("movietweetings").ratings
    assert set(ratings["user"]) == {"1"}
    assert ratings["item"][0] == "001"


def test_lastfm_ratings_are_quintiles_within_each_user(place):
    plays = [(user, item, (user + 1) * item**2) for user in range(10) for item in range(1, 16)]
    tagged = [(0, item, 1 if item > 3 else 2, 1, 1, 2009) for item in range(1, 16)]
    tags = "tagID\ttagValue\r\n1\trock\r\n2\tdéjà vu\r\n"
    place("lastfm-2k", "h\n" + lines(plays), "h\n" + lines(tagged), tags, encoding="latin-1")
    ratings = load("lastfm-2k").ratings
    assert len(ratings) == 120
    assert (ratings["rating"] == (ratings["item"].astype(int) + 2) // 3).all()


def test_yahoo_movies(place):
    def film(item, title, genres):
        return [item, title, *["\\N"] * 8, genres, *["\\N"] * 23]

    films = [film(18, '"Amélie', "Comedy|Kids/Family"), film(19, "B\x85", "\\N")]
    ratings = lines([(1, 18, 13, 5), (1, 19, 9, 4), (2, 20, 1, 1)])
    place("yahoo-movies", ratings, lines(films), encoding="latin-1")
    dataset = load("yahoo-movies")
    assert dataset.ratings.to_numpy().tolist() == [["1", "18", 5]]
    assert dataset.genres["genre"].tolist() == ["Comedy", "Kids/Family"]
    assert dataset.titles["18"] == '"Amélie'


def test_yahoo_songs_are_filtered_and_sampled_whatever_the_order(place):
    rows = [(user, song, 1 + song % 5) for user in range(30) for song in range(12)]
    rows += [(0, 12, 5), *((99, song, 3) for song in range(11))]
    songs = lines((song, 1, 1, 7 if song > 1 else 0) for song in range(13))
    hierarchy = "0\t0\t1\tUnknown\n7\t7\t1\tRock\n"
    place("yahoo-songs", lines(rows), songs, hierarchy)
    assert sizes(load("yahoo-songs")) == (30, 10, 300)
    sampled = load("yahoo-songs", sample=4)
    assert sizes(sampled) == (4, 10, 40)
    assert set(sampled.genres["genre"]) == {"Rock"}
    place("yahoo-songs", lines(rows[::-1]), songs, hierarchy)
    assert load("yahoo-songs", sample=4).fingerprint == sampled.fingerprint


@pytest.mark.parametrize("name", RATED)
def test_a_missing_set_says_which_files_to_put_where(name, tmp_path):
    with pytest.raises(DataUnavailableError) as caught:
        load(name)
    entry = CATALOGUE[name]
    for part in (*entry.files, str(tmp_path.resolve() / "data" / entry.folder)):
        assert part in str(caught.value)


@pytest.mark.parametrize("name", RATED)
def test_damaged_files_are_named(place, name):
    place(name, *["<html>Not found</html>\n<p>Sorry</p>\n"] * len(CATALOGUE[name].files))
    with pytest.raises(PopbiasError, match=f"are not those of {name}"):
        load(name)


def test_status_and_stamp_follow_the_files(place):
    stamps = [stamp()]
    for ratings in ("1::1::5::0\n", "1::1::5::0\n2::1::4::0\n"):
        place("ml-1m", ratings, "1::A::War\n")
        stamps.append(stamp())
    assert len(set(stamps)) == 3
    assert stamp() == stamps[-1]
    listed = answer(None)
    assert re.findall(r"^(\S+) .*: at hand$", listed, re.MULTILINE) == ["ml-1m", "ml-1m-liked"]
    assert sorted(re.findall(r"uses (\S+) as a stand-in", listed)) == sorted(STAND_INS.values())


def test_the_manual_lists_every_file_and_genre():
    root = Path(__file__).parents[2]
    guide = (root / "book/guides/get-data.md").read_text(encoding="utf-8")
    assert [file for name in RATED for file in CATALOGUE[name].files if file not in guide] == []
    readme = (root / "data/README.md").read_text(encoding="utf-8")
    assert ", ".join(LASTFM_GENRES) in " ".join(readme.split())
