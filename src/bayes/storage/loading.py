"""Read the model file, in any released format."""

import json
import zipfile
import zlib
from typing import BinaryIO

from bayes.errors import BayesError
from bayes.model.labelled.policy import Policy, plain_policy
from bayes.model.trained import Model
from bayes.storage import format1, format2
from bayes.storage.archive import Reader, require
from bayes.storage.writing import FORMAT, MOST_INFLATION, VERSION, unpacked_size

_READERS = {1: format1.read_model, 2: format2.read_model}


def read(file: BinaryIO, name: object) -> tuple[Model, Policy]:
    """`name` is what messages call the file."""
    foreign = BayesError(f"{name} is not a bayes model. `bayes train` makes one.")
    if file.read(2) != b"PK":
        raise foreign
    try:
        with zipfile.ZipFile(file) as archive:
            if "header.npy" not in archive.namelist():
                raise foreign
            require(unpacked_size(archive) <= MOST_INFLATION * file.seek(0, 2), "size")
            for member in archive.infolist():  # a damaged name would hide an optional member
                archive.open(member).close()
            reader = Reader(archive)
            header = json.loads(reader.array("header", "u").tobytes())
            if header["format"] != FORMAT:
                raise foreign
            if header["version"] > VERSION:
                raise BayesError(
                    f"{name} was saved by a newer bayes (format {header['version']}; this one "
                    f"reads up to {VERSION}). Upgrade bayes-text."
                )
            policy = plain_policy(header["class_weight"], header["min_confidence"])
            return _READERS[header["version"]](header, reader), policy
    except BayesError:
        raise
    except (
        ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError, SyntaxError,
        TypeError, ValueError, zipfile.BadZipFile, zlib.error,
    ) as error:  # fmt: skip
        raise BayesError(
            f"{name} is damaged ({error}). Copy it again, or train the model again."
        ) from error
