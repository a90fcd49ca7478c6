"""Read the model file, in any released format."""

import json
import zipfile
from typing import BinaryIO

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.labelled.policy import Policy, plain_policy
from bayes.model.trained import Model
from bayes.storage import format1, format2
from bayes.storage.archive import Reader, require, whole
from bayes.storage.writing import FORMAT, MOST_INFLATION, VERSION, unpacked_size

_READERS = {1: format1.read_model, 2: format2.read_model}
_PACKINGS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # the others inflate without a limit


def _read_archive(file: BinaryIO, name: object) -> tuple[Model, Policy] | Message:
    """The model, or why a sound archive holds none that can be read."""
    with zipfile.ZipFile(file) as archive:
        if "header.npy" not in archive.namelist():
            return Message("model.not_a_model", name=name)
        require(unpacked_size(archive) <= MOST_INFLATION * file.seek(0, 2), "size")
        for member in archive.infolist():
            require(member.compress_type in _PACKINGS, "packing")
            archive.open(member).close()  # a damaged name would hide an optional member
        reader = Reader(archive)
        header = json.loads(reader.array("header", "u").tobytes())
        if header["format"] != FORMAT:
            return Message("model.not_a_model", name=name)
        if (version := whole(header["version"], "version", 1)) > VERSION:
            return Message("model.too_new", name=name, format=version, newest=VERSION)
        policy = plain_policy(header["class_weight"], header["min_confidence"])
        return _READERS[version](header, reader), policy


def read(file: BinaryIO, name: object) -> tuple[Model, Policy]:
    """`name` is what messages call the file."""
    if file.read(2) != b"PK":
        raise BayesError(Message("model.not_a_model", name=name))
    try:
        found = _read_archive(file, name)
    except MemoryError:
        raise
    except Exception as error:  # the parsers of zip, NumPy and JSON each have errors of their own
        raise BayesError(Message("model.damaged", name=name, cause=error)) from error
    if isinstance(found, Message):
        raise BayesError(found)
    return found
