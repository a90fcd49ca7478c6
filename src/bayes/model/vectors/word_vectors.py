"""The pretrained prior: a vector for each common Chinese and English word.

docs/model-card.md describes the table, and scripts/prior rebuilds it.
"""

import functools
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PATH = Path(__file__).with_name("word_vectors.npz")
_LEVELS = 7  # on each side of zero, so that a number takes four bits
_PAIRS = np.column_stack(np.divmod(np.arange(256), 16)).astype(np.float32) - _LEVELS


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A text's vector is Σ amount × row / √(1 + Σ (amount × the row's length)²), over its features.

    A Chinese word's characters are features too, so its meaning is its vector as a text.
    """

    keys: np.ndarray  # sorted: the default walk's units, pairs and triples
    vectors: np.ndarray  # float32[keys, dimensions]
    spellings: list[str]  # folded. A word of four characters has the key of its first three
    is_word: np.ndarray  # False for a mere pair of neighbours, such as "of the", and for symbols
    rarity: np.ndarray  # uint8: one text in about 2 ** (rarity / 4) holds it

    @functools.cached_property
    def lengths(self) -> np.ndarray:
        return np.sqrt(np.einsum("fd,fd->f", self.vectors, self.vectors))

    @functools.cached_property
    def rounded_lengths(self) -> np.ndarray:
        """To within 2%, so that a model can store each in a byte."""
        levels = np.rint(16 * np.log2(self.lengths.clip(2.0**-10)))
        return np.exp2(levels / 16).astype(np.float16).astype(np.float32)

    @functools.cached_property
    def checksum(self) -> int:
        return zlib.crc32(self.vectors[::64].tobytes(), zlib.crc32(self.keys.tobytes()))

    def save(self, path: Path) -> None:
        """Each row is rounded to sevenths of its largest number."""
        steps = np.maximum(np.abs(self.vectors).max(axis=1) / _LEVELS, 1e-4).astype(np.float16)
        codes = (np.rint(self.vectors / steps[:, None]) + _LEVELS).astype(np.uint8)
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                keys=self.keys,
                steps=steps,
                codes=codes[:, ::2] << 4 | codes[:, 1::2],
                spellings=np.frombuffer("\n".join(self.spellings).encode(), np.uint8),
                is_word=self.is_word,
                rarity=self.rarity,
            )

    @staticmethod
    def load(path: Path) -> "WordVectors":
        with np.load(path) as stored:
            keys, is_word, rarity = stored["keys"], stored["is_word"], stored["rarity"]
            vectors = _PAIRS.take(stored["codes"], axis=0).reshape(len(keys), -1)
            vectors *= stored["steps"].astype(np.float32)[:, None]
            spellings = stored["spellings"].tobytes().decode().split("\n")
        for array in keys, vectors, is_word:
            array.flags.writeable = False  # every model in the process shares them
        return WordVectors(keys, vectors, spellings, is_word, rarity)


@functools.cache
def word_vectors() -> WordVectors:
    """The packaged table, read when it is first needed."""
    return WordVectors.load(PATH)
