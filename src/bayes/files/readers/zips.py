"""A zip file, read as the folder that it holds. Nothing is unpacked to disk."""

import weakref
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from bayes.files import limits
from bayes.files.detect.text_files.encoding import guess_encoding
from bayes.files.inputs import Input, about, folder_files, is_clutter
from bayes.messages import Message, listing

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_INDEX_BYTES_A_FILE = 250
# A workbook, another office document or a model is also a zip file, but no folder.
_DOCUMENTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype", "header.npy"}


class _Archive:
    """Shared by a zip's members, so that its index is read once."""

    def __init__(self, file: Input) -> None:
        self.file, self.unpacked = file, 0
        self._opened: zipfile.ZipFile | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": None}

    def opened(self, path: Path) -> zipfile.ZipFile:
        if self._opened is None:
            self._opened = zipfile.ZipFile(path)
            weakref.finalize(self, self._opened.close)
        return self._opened

    def grow(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > limits.ZIP_BYTES:
            raise self.file.error(Message("files.zip_large", mb=limits.ZIP_BYTES >> 20))


@dataclass(eq=False, kw_only=True)
class Member(Input):
    """A file inside the zip at `path`."""

    archive: _Archive
    entry: zipfile.ZipInfo
    counted: int = 0

    @property
    def size(self) -> int:
        return self.entry.file_size

    def open(self) -> IO[bytes]:
        try:
            return self.archive.opened(self.path).open(self.entry)
        except (NotImplementedError, ValueError) as error:
            raise zipfile.BadZipFile(error) from error

    def unpacks_to(self, size: int) -> None:
        self.archive.grow(max(size - self.counted, 0))
        self.counted = max(size, self.counted)


class _ShortReads:
    """`zipfile` reads an index in one piece, and would then make an object of every entry."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.seek, self.tell = stream, stream.seek, stream.tell

    def read(self, size: int = -1) -> bytes:
        if size > limits.ZIP_FILES * _INDEX_BYTES_A_FILE:
            raise OverflowError
        return self._stream.read(size)


def unpacked(files: Sequence[Input], notes: list[str]) -> Iterator[Input]:
    """The files, with each zip replaced by what it holds."""
    for file in files:
        entries = None
        if next(file.blocks(2), b"") == b"PK":
            with file.open() as stream:
                entries = zip_entries(file, stream)
        is_folder = entries is not None and _DOCUMENTS.isdisjoint(x.filename for x in entries)
        yield from _members(file, entries or [], notes) if is_folder else [file]


def zip_entries(file: Input, stream: IO[bytes]) -> list[zipfile.ZipInfo] | None:
    """The files in a zip, or None if it is no zip."""
    try:
        with zipfile.ZipFile(_ShortReads(stream)) as archive:
            if len(archive.infolist()) > limits.ZIP_FILES:
                raise OverflowError
            return [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    except OverflowError:
        raise file.error(Message("files.zip_crowded", n=limits.ZIP_FILES)) from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        if file.suffix == ".zip":
            raise file.error(Message("files.damaged", cause=error)) from error
        return None


def _members(file: Input, entries: list[zipfile.ZipInfo], notes: list[str]) -> list[Input]:
    archive, found = _Archive(file), {}
    for entry, name in zip(entries, _names(entries), strict=True):
        parts = tuple(part for part in name.replace("\\", "/").split("/") if part.strip("."))
        if parts and not is_clutter(parts):
            if parts in found:
                raise file.error(Message("files.zip_twice", name=name))
            shown = "/".join([file.name, *parts])
            found[parts] = Member(file.path, shown, label=file.label, archive=archive, entry=entry)
    tables = {parts: member for parts, member in found.items() if member.named_as_table}
    # A text file or two beside tables only explain them. More than that may be the data.
    if tables and sum(member.suffix == ".txt" for member in found.values()) <= max(len(tables), 2):
        if left := ["/".join(parts) for parts in found if parts not in tables]:
            notes.append(about(file.name, Message("files.zip_tables", left=listing(left))))
        found = tables
    top = file.stem
    while all(parts[1:] for parts in found) and len({parts[0] for parts in found}) == 1:
        top = next(iter(found))[0]  # the folder that was zipped
        found = {parts[1:]: member for parts, member in found.items()}
    for member in found.values():
        member.unpacks_to(member.size)
        if member.entry.flag_bits & _ENCRYPTED:
            raise file.error(Message("files.zip_locked"))
        # Python unpacks the other methods with no bound on memory.
        if member.entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise file.error(Message("files.zip_method"))
    members = folder_files(file.name, top, found, notes)
    for each in members:
        each.folder = file.folder or each.folder
    if len(members) > 1:
        names = listing(each.name.removeprefix(f"{file.name}/") for each in members)
        notes.append(about(file.name, Message("files.zip_files", n=len(members), names=names)))
    return members


def _names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in the local encoding, and does not say which."""
    raw = {x: x.orig_filename.encode("cp437") for x in entries if not x.flag_bits & _UTF8_NAME}
    joined = b"\n".join(raw.values())
    encoding = guess_encoding(joined + b"\n").likeliest
    return [raw[x].decode(encoding, "replace") if x in raw else x.filename for x in entries]
