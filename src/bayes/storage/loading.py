"""Read the model file, in any released format."""

import json
import zipfile
import zlib
from typing import BinaryIO

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.labelled.policy import Policy, plain_policy
from bayes.model.trained import Model
from bayes.storage import format1, format2
from bayes.storage.archive import Reader, require
from bayes.storage.writing import FORMAT, MOST_INFLATION, VERSION, unpacked_size

_READERS = {1: format1.read_model, 2: format2.read_model}


def read(file: BinaryIO, name: object) -> tuple[Model, Policy]:
    """`name` is what messages call the file."""
    if file.read(2) != b"PK":
        raise BayesError(Message("model.not_a_model", name=name))
    try:
        with zipfile.ZipFile(file) as archive:
            if "header.npy" not in archive.namelist():
                raise BayesError(Message("model.not_a_model", name=name))
            require(unpacked_size(archive) <= MOST_INFLATION * file.seek(0, 2), "size")
            for member in archive.infolist():  # a damaged name would hide an optional member
                archive.open(member).close()
            reader = Reader(archive)
            header = json.loads(reader.array("header", "u").tobytes())
            if header["format"] != FORMAT:
                raise BayesError(Message("model.not_a_model", name=name))
            if header["version"] > VERSION:
                raise BayesError(
                    Message("model.too_new", name=name, format=header["version"], newest=VERSION)
                )
            policy = plain_policy(header["class_weight"], header["min_confidence"])
            return _READERS[header["version"]](header, reader), policy
    except BayesError:
        raise
    except (
        ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError, SyntaxError,
        TypeError, ValueError, zipfile.BadZipFile, zlib.error,
    ) as error:  # fmt: skip
        raise BayesError(Message("model.damaged", name=name, cause=error)) from error
