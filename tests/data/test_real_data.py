import hashlib

import pytest

from popbias.data import CATALOGUE, load, paper_counts, read_groups, read_ratings


def sizes(ratings):
    return (*ratings[["user", "item"]].nunique(), len(ratings))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ml-100k", (943, 1682, 100_000)),
        ("ml-1m", (6040, 3706, 1_000_209)),
        ("ciao", (3278, 1351, 52_032)),
        ("camra2011", (602, 7099, 116_344)),
        ("movietweetings", (2582, 9065, 66_982)),
        ("lastfm-2k", (1798, 1504, 62_225)),
        ("ml-1m-liked", (5950, 2810, 571_540)),
    ],
)
def test_sizes_after_preparation(real_data, name, expected):
    real_data(CATALOGUE[name].folder)
    dataset = load(name)
    assert sizes(dataset.ratings) == expected
    assert dataset.ratings["rating"].between(*dataset.scale).all()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ml-100k", {"users": 943, "items": 1682, "ratings": 100_000}),
        ("ml-1m", {"users": 6040, "items": 3952, "rated_items": 3706, "ratings": 1_000_209}),
        ("ciao", {"users": 3278, "items": 1351, "ratings": 52_717}),
        ("ciao", {"repeated_pairs": 679, "zeros": 7, "ratings_at_least_20": 55_324}),
        ("ciao", {"users_at_least_20": 3395, "items_at_least_20": 1473}),
        ("camra2011", {"users": 602, "items": 7710, "ratings": 116_344, "groups": 290}),
        ("camra2011", {"mean_group_size": 2.08, "group_ratings": 145_068, "rating_values": 21}),
    ],
)
def test_the_counts_of_tables_7_and_8(real_data, name, expected):
    real_data(name)
    counts = paper_counts(name)
    assert {key: round(counts[key], 2) for key in expected} == expected


@pytest.mark.parametrize("name", ["ciao", "camra2011", "movietweetings"])
def test_the_checksums_of_single_files(real_data, name):
    for source in CATALOGUE[name].sources:
        digest = hashlib.sha256((real_data(name) / source.file).read_bytes()).hexdigest()
        assert source.checksum == f"sha256:{digest}"


def test_the_fingerprint_is_the_same_on_every_system(real_data):
    real_data("ml-100k")
    assert load("ml-100k").fingerprint == "d7a1c3bd1bab"


def test_released_files_read_as_a_users_own(real_data):
    folder = real_data("ml-1m")
    plain = load(folder / "ratings.dat", genres=folder / "movies.dat")
    assert plain.fingerprint == load("ml-1m").fingerprint
    assert plain.titles.equals(load("ml-1m").titles)
    assert load(real_data("ml-100k") / "u.data").ratings.equals(load("ml-100k").ratings)
    assert read_groups(real_data("camra2011") / "groupMember.txt").equals(load("camra2011").groups)
    assert sizes(read_ratings(real_data("movietweetings") / "ratings.dat")) == (16_554, 10_506, 1e5)


def test_movielens_latest_small(real_data):
    folder = real_data("ml-latest-small")
    dataset = load(folder / "ratings.csv", genres=folder / "movies.csv")
    assert sizes(dataset.ratings) == (610, 9724, 100_836)
    assert dataset.scale == (0.5, 5)
    assert dataset.genres["genre"].nunique() == 19
