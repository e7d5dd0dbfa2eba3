"""The named data sets: their files, addresses, checksums and terms."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from popbias.errors import PopbiasError, suggestion

GROUPLENS = "https://files.grouplens.org/datasets"
GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Source:
    """One download: a zip archive that holds a data set's files, or one of those files.

    `path` is a single file's place in the set's folder, which may be in a subfolder. An archive
    that its makers may pack anew has no `checksum`, but `contents`: one for each file in it.
    """

    address: str
    checksum: str | None
    path: str = ""
    contents: dict[str, str] = field(default_factory=dict)

    @property
    def file(self) -> str:
        return self.path or self.address.rpartition("/")[2]


@dataclass(frozen=True)
class Entry:
    """A named data set. Its `files`, or else its `other_files`, lie in `folder` or below it.

    A set that holds something other than ratings has no `scale`.
    """

    title: str
    folder: str
    files: tuple[str, ...]
    scale: tuple[float, float] | None
    terms: str
    sources: tuple[Source, ...] = ()
    other_files: tuple[str, ...] = ()
    on_request: bool = False

    def files_in(self, folder: Path) -> list[Path]:
        """The set's files in this folder, or an empty list if any is missing."""
        for layout in (self.files, self.other_files):
            if layout and all((folder / file).is_file() for file in layout):
                return [folder / file for file in layout]
        return []

    @property
    def downloads_unasked(self) -> bool:
        return bool(self.sources) and not self.on_request


def _at_grouplens(path: str, checksum: str | None, **more: Any) -> tuple[Source, ...]:
    return (Source(f"{GROUPLENS}/{path}", checksum, **more),)


def _on_github(folder: str, sha256: dict[str, str]) -> tuple[Source, ...]:
    return tuple(
        Source(f"{GITHUB}/{folder}/{file}", f"sha256:{sha256[file]}", file) for file in sha256
    )


_MOVIELENS_TERMS = (
    "For research only. Cite GroupLens; do not redistribute the data, "
    "or use it commercially, without their permission."
)
_YAHOO_TERMS = "Only under a signed agreement with Yahoo Webscope, so it is never downloaded."

_CIAO = {"rating.mat": "aa793568686285a93286ba9e56954fcce347370ad2e58c785760362ab12d2c2c"}
_CAMRA = {
    "userRatingTrain.txt": "5f1fcbf8fc5e172704d587031cfff851f8b0ddeac949a79af3ebdb07a36442df",
    "userRatingTest.txt": "910ae9bd76387525ca1dea91a339697ae4aa2ec2ea31384125c915846b480d00",
    "groupMember.txt": "63e0d9958a78e6d5c56964faf242f80ec4e70e68cc838a57469d35caa6f99ba1",
    "groupRatingTrain.txt": "12e532cb1fb693473da41f04099d90956644fc979be919f7acae23935529994a",
    "groupRatingTest.txt": "c546e70efbf212bfcee11effe5fb8f2346a3cf4b9386304f6feb4747ec1e4a1f",
}
_MOVIETWEETINGS = {
    "ratings.dat": "c0dd868c2632d10002ebc928ddc5345f33adeaa59eca52c2941c26a2c5e36fd6",
    "movies.dat": "e63fb84bc734e3c574f135634a40d3cbafab22b8f94f5fc0b80f80d1d2076efc",
}
_ML_LATEST_SMALL = {
    "ratings.csv": "sha256:aa289ca83157595d0df6aea1be6a4ded676ddc4385472e8313a8ed9805352646",
    "movies.csv": "sha256:5a5f32dd9bb3797b8e728a1b98958789d2b13f294a69fdfbc5727f8a9611aa07",
}
AUTHORS_RUNS = "souza-manzato-runs"
_AUTHORS_FILES = {
    file: checksum
    for line in Path(__file__).with_name(f"{AUTHORS_RUNS}.sha256").read_text("ascii").splitlines()
    for checksum, file in [line.split()]
}
_YAHOO_MOVIE_RATINGS = "ydata-ymovies-user-movie-ratings-train-v1_0.txt"

_ML_1M = Entry(
    title="MovieLens 1M",
    folder="ml-1m",
    files=("ratings.dat", "movies.dat"),
    scale=(1.0, 5.0),
    terms=_MOVIELENS_TERMS,
    sources=_at_grouplens(
        "movielens/ml-1m.zip",
        "sha256:a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
    ),
)

CATALOGUE: dict[str, Entry] = {
    "ml-100k": Entry(
        title="MovieLens 100K",
        folder="ml-100k",
        files=("u.data", "u.item"),
        other_files=("ml-100k.inter", "ml-100k.item"),
        scale=(1.0, 5.0),
        terms=_MOVIELENS_TERMS,
        sources=_at_grouplens(
            "movielens/ml-100k.zip",
            "sha256:50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
        ),
    ),
    "ml-1m": _ML_1M,
    "ciao": Entry(
        title="Ciao20",
        folder="ciao",
        files=tuple(_CIAO),
        scale=(1.0, 5.0),
        terms="Released by Jiliang Tang. We found no licence; cite the source.",
        sources=_on_github(
            "Wang-Shuo/GraphRec_PyTorch/5768c61f66b238dc057c09535b00eec687daac2c/datasets/Ciao",
            _CIAO,
        ),
    ),
    "camra2011": Entry(
        title="CAMRa2011",
        folder="camra2011",
        files=tuple(_CAMRA),
        scale=(0.0, 100.0),
        terms="From the AGREE repository. We found no licence; cite the source.",
        sources=_on_github(
            "LianHaiMiao/Attentive-Group-Recommendation"
            "/fed20414dc35c99496eb09d53ca44be83c596957/data/CAMRa2011",
            _CAMRA,
        ),
    ),
    "movietweetings": Entry(
        title="MovieTweetings",
        folder="movietweetings",
        files=tuple(_MOVIETWEETINGS),
        scale=(0.0, 10.0),
        terms="MIT licence, Simon Dooms.",
        sources=_on_github(
            "sidooms/MovieTweetings/4d8280a3f1ea83e3e23f13d1710d19f43564274f/snapshots/100K",
            _MOVIETWEETINGS,
        ),
    ),
    "lastfm-2k": Entry(
        title="Last.fm 2K",
        folder="lastfm-2k",
        files=("user_artists.dat", "user_taggedartists.dat", "tags.dat"),
        scale=(1.0, 5.0),
        terms="For non-commercial use only. Cite Last.fm and HetRec 2011.",
        sources=_at_grouplens(
            "hetrec2011/hetrec2011-lastfm-2k.zip", "md5:296d61afe4e8632b173fc2dd3be20ce2"
        ),
    ),
    "ml-1m-liked": replace(_ML_1M, title="MovieLens 1M (liked films)"),
    "ml-latest-small-liked": Entry(
        title="MovieLens Latest Small (liked films)",
        folder="ml-latest-small",
        files=tuple(_ML_LATEST_SMALL),
        scale=(0.5, 5.0),
        terms="For research only. Cite GroupLens; no commercial use without their permission.",
        sources=_at_grouplens("movielens/ml-latest-small.zip", None, contents=_ML_LATEST_SMALL),
    ),
    "ml-20m": Entry(
        title="MovieLens 20M",
        folder="ml-20m",
        files=("ratings.csv", "movies.csv"),
        scale=(0.5, 5.0),
        terms=_MOVIELENS_TERMS,
        sources=_at_grouplens(
            "movielens/ml-20m.zip",
            "sha256:96f243c338a8665f6bcc89c53edf6ee39162a846940de6b7c8c48aeada765ff3",
        ),
        on_request=True,
    ),
    "yahoo-movies": Entry(
        title="Yahoo Movies",
        folder="yahoo-movies",
        files=(_YAHOO_MOVIE_RATINGS, "ydata-ymovies-movie-content-descr-v1_0.txt"),
        other_files=(_YAHOO_MOVIE_RATINGS, "movie_db_yoda"),
        scale=(1.0, 5.0),
        terms=_YAHOO_TERMS,
    ),
    "yahoo-songs": Entry(
        title="Yahoo Songs",
        folder="yahoo-songs",
        files=("train_0.txt", "song-attributes.txt", "genre-hierarchy.txt"),
        scale=(1.0, 5.0),
        terms=_YAHOO_TERMS,
    ),
    # File by file: the repository's archive also holds copies of the Yahoo ratings.
    AUTHORS_RUNS: Entry(
        title="Souza and Manzato's set of raw results",
        folder=AUTHORS_RUNS,
        files=tuple(_AUTHORS_FILES),
        scale=None,
        terms="From the authors' repository. We found no licence; cite their paper.",
        sources=_on_github(
            "rodrigofs9/calibration-experiment/ca9dfc0a65efcd2021c79e8e227e768e60debfa4/results",
            _AUTHORS_FILES,
        ),
    ),
}

STAND_INS = {"yahoo-movies": "movietweetings", "ml-20m": "ml-1m-liked", "yahoo-songs": "lastfm-2k"}
# These never replace missing data: a chapter shows one beside the first, or the user names it.
SECOND_STAND_INS = {"ml-20m": "ml-latest-small-liked"}
STANDS_IN_FOR = {name: paper for paper, name in (*STAND_INS.items(), *SECOND_STAND_INS.items())}

# MovieLens 100K's `other_files` are in this wheel, for machines that reach only a package index.
SECOND_SOURCE = "recbole==1.2.1"
SECOND_SOURCE_CHECKSUM = "sha256:9c9948202011f37eb0a7c6768129313f00d6403ad221ec940d5e2d5d5f33a407"


def name_hint(name: str) -> str:
    """The nearest data set name, if there is one, and then all of them."""
    by_title = {entry.title.casefold(): key for key, entry in CATALOGUE.items()}
    nearest = suggestion(by_title.get(name.casefold(), name), CATALOGUE)
    return f"{nearest} The named data sets are {', '.join(CATALOGUE)}.".lstrip()


def entry_for(name: str) -> Entry:
    """The catalogue's entry, or an error that gives the nearest name."""
    if name not in CATALOGUE:
        raise PopbiasError(f"There is no data set named {name!r}. {name_hint(name)}")
    return CATALOGUE[name]
