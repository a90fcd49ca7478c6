import pytest

from bayes.files import ReadOptions, Source, limits


@pytest.fixture
def make(tmp_path):
    """Write a file below a temporary folder and give its path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def small_batches(monkeypatch):
    """Make a small file cross many batch boundaries."""
    monkeypatch.setattr(limits, "BATCH_BYTES", 1024)


@pytest.fixture
def pairs():
    """The (label, text) rows that training would get."""

    def read(*paths, **options):
        batches = Source(paths, ReadOptions(**options), labelled=True).batches()
        return [
            pair
            for batch in batches
            for pair in zip(batch.labels.to_pylist(), batch.texts.to_pylist(), strict=True)
        ]

    return read
