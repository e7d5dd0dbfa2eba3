import pytest


@pytest.fixture
def write(tmp_path):
    """write(text) saves a file and returns its path."""

    def save(content, name="ratings.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    """An empty data folder, tmp_path/data, and an empty cache."""
    monkeypatch.setenv("POPBIAS_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("POPBIAS_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def tiny_ml_100k():
    """The same three invented ratings in GroupLens's layout and in RecBole's."""
    ratings = b"2\t1\t3\t9\n1\t2\t4\t9\n1\t1\t5\t9\n"

    def flags(*on):
        return "|".join(str(int(at in on)) for at in range(19))

    films = f"1|Am\xe9lie (2001)|||x|{flags(5, 14)}\n2|Lost (1971)|||x|{flags(0)}\n"
    items = "id\ttitle\tyear\tclass\n1\tAmélie\t2001\tComedy Romance\n2\tLost\t1971\tunknown\n"
    return (
        {"u.data": ratings, "u.item": films.encode("latin-1")},
        {"ml-100k.inter": b"user\titem\trating\ttime\n" + ratings, "ml-100k.item": items.encode()},
    )
