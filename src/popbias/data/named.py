"""How each named data set is read and prepared. `data/README.md` gives the reasons."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from popbias.data.pairs import (
    FILM_GENRES,
    at_least,
    genre_pairs,
    keep,
    rows_per,
    titles_by_item,
    with_a_genre,
    without_repeats,
)
from popbias.errors import PopbiasError

YAHOO_SONGS_USERS = 2817

# Widely used Last.fm tags that name a genre, and not a mood, a decade, a country or a voice.
LASTFM_GENRES = (
    "alternative", "ambient", "blues", "classic rock", "classical", "country", "dance",
    "electronic", "emo", "experimental", "folk", "funk", "gothic", "hard rock", "hardcore",
    "hip-hop", "house", "indie", "industrial", "jazz", "latin", "metal", "new wave", "pop",
    "post-punk", "post-rock", "progressive rock", "psychedelic", "punk", "rap", "reggae", "rnb",
    "rock", "soul", "soundtrack", "synthpop", "techno", "trance", "trip-hop", "world",
)  # fmt: skip


@dataclass
class Tables:
    """A named set's tables as they were read, before they are checked against each other."""

    ratings: pd.DataFrame
    genres: pd.DataFrame | None = None
    titles: pd.Series | None = None
    groups: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)


def _options(
    separator: str, header: bool, ids: pa.DataType, positions: dict[str, int]
) -> dict[str, Any]:
    types = {f"f{at}": pa.float64() if name == "rating" else ids for name, at in positions.items()}
    return {
        "read_options": csv.ReadOptions(skip_rows=int(header), autogenerate_column_names=True),
        "parse_options": csv.ParseOptions(delimiter=separator, quote_char=False),
        "convert_options": csv.ConvertOptions(
            column_types=types, include_columns=list(types), null_values=[]
        ),
    }


def _columns(path: Path, separator: str, header: bool = False, **positions: int) -> pd.DataFrame:
    table = csv.read_csv(path, **_options(separator, header, pa.large_string(), positions))
    return table.rename_columns(list(positions)).to_pandas()


def _ratings(path: Path, separator: str, header: bool = False) -> pd.DataFrame:
    step = len(separator)  # "::" is read as ":", with an empty column between
    return _columns(path, separator[0], header, user=0, item=step, rating=2 * step)


def _fields(path: Path, separator: str, encoding: str = "latin-1") -> pd.DataFrame:
    """A small file with no quoting, as text in numbered columns."""
    lines = path.read_text(encoding=encoding).split("\n")
    filled = pd.Series([line for line in lines if line], dtype="str")
    return filled.str.split(separator, regex=False, expand=True)


def _with_films(ratings: pd.DataFrame, films: pd.DataFrame) -> Tables:
    item, title, genres = (films[column] for column in films)
    return Tables(ratings, genre_pairs(item, genres), titles_by_item(item, title))


def _liked(parts: Tables, per_user: int) -> Tables:
    ratings = keep(parts.ratings, parts.ratings["rating"] >= 4, "below 4", parts.notes)
    ratings = at_least(ratings, per_user, "user", parts.notes)
    parts.ratings = at_least(ratings, 10, "item", parts.notes)
    return parts


def ml_100k(ratings: Path, items: Path) -> Tables:
    if ratings.suffix == ".inter":  # RecBole's layout
        films = _fields(items, "\t", "utf-8")[1:]
        films[1] += " (" + films[2] + ")"
        films[3] = films[3].str.replace(" ", "|")
        return _with_films(_ratings(ratings, "\t", header=True), films[[0, 1, 3]])
    films = _fields(items, "|")
    flags = (films.iloc[:, 5:] == "1").to_numpy()
    films["genres"] = ["|".join(np.array(FILM_GENRES)[row]) for row in flags]
    return _with_films(_ratings(ratings, "\t"), films[[0, 1, "genres"]])


def ml_1m(ratings: Path, movies: Path) -> Tables:
    return _with_films(_ratings(ratings, "::"), _fields(movies, "::"))


def ml_1m_liked(ratings: Path, movies: Path) -> Tables:
    return _liked(ml_1m(ratings, movies), per_user=10)


def ml_20m(ratings: Path, movies: Path, per_user: int = 180) -> Tables:
    films = pd.read_csv(movies, dtype="str", na_filter=False, encoding="utf-8")
    return _liked(_with_films(_ratings(ratings, ",", header=True), films), per_user)


def ciao_rows(path: Path, minimum: int) -> pd.DataFrame:
    """Ciao's rows whose user and item each have at least `minimum` rows, in one pass."""
    from scipy.io import loadmat

    rows = pd.DataFrame(loadmat(path)["rating"][:, [0, 1, 3]], columns=["user", "item", "rating"])
    rows = rows[(rows_per(rows["user"]) >= minimum) & (rows_per(rows["item"]) >= minimum)]
    return rows.astype("int64").astype({"user": "str", "item": "str"})


def ciao(path: Path) -> Tables:
    notes = ["Kept the rows of Ciao whose user and item each have more than 20."]
    ratings = without_repeats(ciao_rows(path, minimum=21), notes)
    return Tables(keep(ratings, ratings["rating"] > 0, "of 0, off the scale", notes), notes=notes)


def camra_rows(train: Path, test: Path) -> pd.DataFrame:
    """CAMRa2011's two files of user ratings, or of group ratings, as one table."""
    return pd.concat([_ratings(train, " "), _ratings(test, " ")], ignore_index=True)


def camra2011(train: Path, test: Path, members: Path, *_group_ratings: Path) -> Tables:
    households = _fields(members, " ")
    groups = pd.DataFrame({"group": households[0], "user": households[1].str.split(",")})
    return Tables(camra_rows(train, test), groups=groups.explode("user").astype("str"))


def movietweetings(ratings: Path, movies: Path) -> Tables:
    parts = _with_films(_ratings(ratings, "::"), _fields(movies, "::", "utf-8"))
    described = with_a_genre(parts.ratings, parts.genres, parts.notes)
    parts.ratings = at_least(described, 10, "user", parts.notes)
    return parts


def lastfm_2k(plays: Path, taggings: Path, tags: Path) -> Tables:
    notes = ["A rating is the quintile of the play count among that user's artists."]
    ratings = _ratings(plays, "\t", header=True)
    by_user = ratings.groupby("user")["rating"]
    ratings["rating"] = np.ceil(5 * by_user.rank() / by_user.transform("size"))
    names = _fields(tags, "\t").set_axis(["tag", "genre"], axis="columns")
    tagged = _columns(taggings, "\t", header=True, item=1, tag=2).drop_duplicates()
    genres = tagged.merge(names[names["genre"].isin(LASTFM_GENRES)])[["item", "genre"]]
    ratings = at_least(with_a_genre(ratings, genres, notes), 10, "item", notes)
    return Tables(at_least(ratings, 10, "user", notes), genres, notes=notes)


def yahoo_movies(ratings: Path, content: Path) -> Tables:
    rows = _columns(ratings, "\t", user=0, item=1, rating=3)
    parts = _with_films(rows, _fields(content, "\t")[[0, 1, 10]])
    parts.ratings = with_a_genre(rows, parts.genres, parts.notes)
    return parts


def _song_blocks(path: Path, songs: pd.Index) -> Iterator[pd.DataFrame]:
    """The ratings of these songs, a block at a time: the whole file has about 76 million."""
    options = _options("\t", False, pa.int64(), {"user": 0, "item": 1, "rating": 2})
    options["read_options"].block_size = 8 << 20
    with csv.open_csv(path, **options) as blocks:
        for block in blocks:
            rows = block.rename_columns(["user", "item", "rating"]).to_pandas()
            yield rows[rows["item"].isin(songs)]


def _rated_ten_times(path: Path, songs: pd.Index, column: str) -> pd.Index:
    counts = pd.Series(index=pd.Index([], dtype="int64"), dtype="float64")
    for rows in _song_blocks(path, songs):
        counts = counts.add(rows[column].value_counts(), fill_value=0)
    return counts.index[counts >= 10].sort_values()


def yahoo_songs(
    ratings: Path, attributes: Path, hierarchy: Path, sample: int = YAHOO_SONGS_USERS
) -> Tables:
    songs = _fields(attributes, "\t")
    names = _fields(hierarchy, "\t").set_index(0)[3]
    genres = genre_pairs(songs[0], songs[3].map(names))
    described = pd.Index(genres["item"].unique()).astype("int64")
    kept = _rated_ten_times(ratings, described, "item")
    users = _rated_ten_times(ratings, kept, "user")
    # RandomState's stream, unlike Generator's, is the same in every version of NumPy.
    chosen = np.random.RandomState(0).permutation(users)[:sample]
    rows = pd.concat(rows[rows["user"].isin(chosen)] for rows in _song_blocks(ratings, kept))
    notes = [
        f"Of {len(songs):,} songs, {len(described):,} have a genre, "
        f"and {len(kept):,} of those have at least 10 ratings.",
        f"Sampled {len(chosen):,} of the {len(users):,} users who rated at least 10 of them.",
    ]
    return Tables(rows.astype({"user": "str", "item": "str"}), genres, notes=notes)


PREPARE: dict[str, Callable[..., Tables]] = {
    "ml-100k": ml_100k,
    "ml-1m": ml_1m,
    "ciao": ciao,
    "camra2011": camra2011,
    "movietweetings": movietweetings,
    "lastfm-2k": lastfm_2k,
    "ml-1m-liked": ml_1m_liked,
    "ml-latest-small-liked": partial(ml_20m, per_user=10),
    "ml-20m": ml_20m,
    "yahoo-movies": yahoo_movies,
    "yahoo-songs": yahoo_songs,
}


def prepare(name: str, files: list[Path], **options: int) -> Tables:
    """Read a named set from its files, which come in the catalogue's order."""
    try:
        return PREPARE[name](*files, **options)
    except Exception as error:  # each format's library has its own errors for a damaged file
        raise PopbiasError(
            f"The files in {files[0].parent} are not those of {name} as it was released "
            f"({error}). Replace them with the originals, or pass a file of your own by its path."
        ) from error
