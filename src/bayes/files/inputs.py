"""From the paths that a user types to the files that they mean."""

import glob
import gzip
import os
import re
import shutil
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, BinaryIO
from urllib.parse import unquote

from bayes.errors import BayesError, CallError
from bayes.messages import Message, listing

PathLike = str | os.PathLike[str]

_CLUTTER = re.compile(
    r"\.|~\$|.*~$|_(committed|started)_"
    r"|(__MACOSX|_SUCCESS|_(common_)?metadata|_temporary|thumbs\.db|desktop\.ini|icon\r)$",
    re.I,
)
_ABOUT = re.compile(r"(readme|licen[cs]e)(\.|$)", re.I)
_TABLES = ".csv .tsv .json .jsonl .ndjson .parquet .xlsx .xlsm .xls .html .htm .xml".split()


@dataclass(eq=False)
class Input:
    """One file to read, and what reading it has shown so far."""

    path: Path
    name: str  # as messages show it
    encoding: str | None = None
    guessed: bool = False  # the user did not name the encoding
    label: str | None = None  # from LABEL=FILE
    folder: str | None = None  # the folder that it was found in, if a folder was given
    spooled: bool = False
    fraction_read: float = 0.0
    notes: dict[str, Message] = field(default_factory=dict)

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        return Path(re.sub(r"(?i)\.gz$", "", self.name)).stem

    @property
    def named_as_table(self) -> bool:
        return self.suffix in _TABLES

    @property
    def partition(self) -> dict[str, str | None]:
        """The columns that `key=value` folders right above a table stand for, as in Spark."""
        pairs: dict[str, str | None] = {}
        for folder in reversed(PurePath(self.name).parent.parts if self.named_as_table else ()):
            if not (pair := re.fullmatch(r"([\w%. -]+)=(.*)", folder)):
                break
            value = None if pair[2] == "__HIVE_DEFAULT_PARTITION__" else unquote(pair[2])
            pairs = {unquote(pair[1]): value} | pairs
        return pairs

    @property
    def size(self) -> int:
        with self._explained():
            return self.path.stat().st_size

    def note(self, said: Message) -> None:
        """Keep the first note of each kind, however often the file is read."""
        self.notes.setdefault(said.code, about(self.name, said))

    def error(self, said: Message, line: int | None = None) -> BayesError:
        return BayesError(about(self.name, said, line))

    def open(self) -> IO[bytes]:
        return self.path.open("rb")

    def unpacks_to(self, size: int) -> None:
        """Hear how large the file is unpacked, which counts if it is itself in an archive."""

    def blocks(self, size: int) -> Iterator[bytes]:
        """The file's bytes, unpacked if it is gzipped."""
        with self._explained(), self.open() as raw:
            total, packed = max(self.size, 1), raw.read(2) == b"\x1f\x8b"
            raw.seek(0)
            stream = gzip.GzipFile(fileobj=raw, mode="rb") if packed else raw
            while block := stream.read(size):
                self.unpacks_to(stream.tell())
                self.fraction_read = min(raw.tell() / total, 1.0)
                yield block

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise self.error(Message("files.damaged", cause=error)) from error
        except OSError as error:
            raise self.error(Message("files.unreadable", cause=error.strerror or error)) from error


def about(name: str, said: Message, line: int | None = None) -> Message:
    """What is said of a file, after its name."""
    if line:
        return Message("files.at_line", name=name, line=line, said=said)
    return Message("files.in_file", name=name, said=said)


def find_inputs(paths: Sequence[PathLike], notes: list[str]) -> list[Input]:
    """Expand files, globs, folders, `-` and `LABEL=FILE`. A file named twice is read once."""
    found: dict[object, Input] = {}
    for argument in paths:
        if not isinstance(argument, str | os.PathLike):
            raise CallError(f"Expected the path of a file, not a {type(argument).__name__}.")
        label, pattern = None, os.fspath(argument)
        if "=" in pattern and not matching(pattern):
            label, pattern = pattern.split("=", 1)
            if not label.strip():
                raise BayesError(Message("files.no_label_before", argument=argument))
        if not (matches := matching(pattern)):
            raise BayesError(Message("files.not_found", pattern=pattern))
        for path in matches:
            for file in _folder(path, notes) if path.is_dir() else [open_input(path)]:
                file.label = label
                found.setdefault((file.path.absolute(), label), file)
    if not found:
        raise BayesError(Message("files.no_file"))
    return list(found.values())


def open_input(path: Path) -> Input:
    """A file that can be read many times. Standard input and pipes are copied to disk."""
    try:
        if str(path) == "-":
            return _spool(sys.stdin.buffer, Message("files.stdin"))
        if path.is_file():
            return Input(path, _printable(path))
        with path.open("rb") as pipe:
            return _spool(pipe, _printable(path))
    except OSError as error:
        said = Message("files.unreadable", cause=error.strerror or error)
        raise BayesError(about(str(path), said)) from error


def refuse_overwrite(output: PathLike | int, inputs: Iterable[PathLike]) -> None:
    """Refuse an output (a path or an open descriptor) that is an input, under any name."""
    target = output if isinstance(output, int) else Path(output).expanduser()
    for path in inputs:
        try:
            same = os.path.samefile(target, Path(path).expanduser())  # noqa: PTH121
        except OSError:
            continue
        if same:
            raise BayesError(Message("files.overwrite", path=path))


def is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "header.npy" in archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def matching(pattern: str) -> list[Path]:
    """The path itself if it exists, else those that it matches as a glob."""
    pattern = os.path.expanduser(pattern)  # noqa: PTH111
    if pattern == "-" or os.path.exists(pattern):  # noqa: PTH110
        return [Path(pattern)]
    paths = map(Path, glob.glob(pattern, recursive=True) if "\0" not in pattern else [])  # noqa: PTH207
    return sorted((path for path in paths if not _CLUTTER.match(path.name)), key=_place)


def _folder(root: Path, notes: list[str]) -> list[Input]:
    paths = (path for path in root.rglob("*") if path.is_file())
    files = {path.relative_to(root).parts: Input(path, _printable(path)) for path in paths}
    return folder_files(str(root), root.resolve().name, files, notes)


def is_clutter(parts: Sequence[str]) -> bool:
    """Whether the path below a folder is that of a hidden file, a system's file or a README."""
    return any(map(_CLUTTER.match, parts)) or bool(_ABOUT.match(parts[-1]))


def folder_files(
    shown: str, name: str, files: Mapping[tuple[str, ...], Input], notes: list[str]
) -> list[Input]:
    """The files of a folder's subfolders if it has several, else its own. Keys are their paths."""
    if any("_delta_log" in parts for parts in files):
        raise BayesError(Message("files.delta", name=shown))
    places = sorted((parts for parts in files if not is_clutter(parts)), key=_place)
    own, nested = [p for p in places if not p[1:]], [p for p in places if p[1:]]
    by_class = not own or len({parts[0] for parts in nested}) > 1
    taken, left = (nested, own) if by_class else (own, nested)
    if not taken:
        raise BayesError(Message("files.empty_folder", name=shown))
    if left:
        code = "files.took_subfolders" if by_class else "files.took_own_files"
        notes.append(Message(code, name=shown, left=listing(map("/".join, left))))
    for parts in taken:
        files[parts].folder = _printable(parts[0] if by_class else name)
    return [files[parts] for parts in taken]


def _place(path: Path | tuple[str, ...]) -> str:
    """A file manager's order: 2.txt before 10.txt."""
    name = "/".join(path.parts if isinstance(path, Path) else path)
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def _printable(path: PathLike) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _spool(stream: BinaryIO, name: str) -> Input:
    descriptor, path = tempfile.mkstemp(prefix="bayes-")
    file = Input(Path(path), name, spooled=True)
    weakref.finalize(file, file.path.unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as copy:
        shutil.copyfileobj(stream, copy)
    return file
