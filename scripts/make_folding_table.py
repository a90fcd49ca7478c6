"""Generate src/bayes/text/folding.npz. Needs `pip install opencc regex`.

The table is part of the model format: a changed table changes what saved models read.
Its layout is described in bayes/kernels/fold.py.

Traditional to Simplified comes from OpenCC's `t2s` (Apache-2.0), character properties from the
Unicode Character Database, and entity names from the HTML standard.
"""

import html.entities
import unicodedata
from pathlib import Path

import numpy as np
import opencc
import regex

from bayes.kernels import fold

TARGET = Path(__file__).parents[1] / "src/bayes/text/folding.npz"
UNSPACED = "Han Hiragana Katakana Bopomofo Thai Lao Khmer Myanmar"
KINDS = [
    (fold.SPACE, r"[\s\p{Cc}]"),
    (fold.SKIP, r"[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}\p{Cs}]"),
    (fold.MARK, r"\p{M}"),
    (fold.DIGIT, r"\p{Nd}"),
    (fold.EMOJI, r"[\p{Extended_Pictographic}\p{Regional_Indicator}★☆♡]"),
    (fold.HAN, r"(?=[\p{L}\p{N}])[" + "".join(rf"\p{{{s}}}" for s in UNSPACED.split()) + "ー]"),
    (fold.LETTER, r"[\p{L}\p{N}]"),
    (fold.PUNCTUATION, r"(?s)."),
]
PATTERNS = [(kind, regex.compile(pattern)) for kind, pattern in KINDS]
simplify = opencc.OpenCC("t2s").convert


def folded(char: str) -> str:
    if char in "‘’ʼ´":
        return "'"
    # Decomposed, so that a letter typed with a separate accent folds as the composed one does.
    text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).lower())
    text = text.replace("ς", "σ")
    while regex.search(r"\p{Han}", text) and (simple := "".join(map(simplify, text))) != text:
        text = simple
    fits = len(text) <= fold.GROWTH * len(char.encode(errors="surrogatepass"))
    return text if fits else char


def entry(char: str) -> int:
    kind = next(kind for kind, pattern in PATTERNS if pattern.match(char))
    if kind == fold.SPACE and char != chr(fold.SEPARATOR):
        char = " "
    code = ord(char)
    special = kind >= fold.DIGIT or char in "&<'" or code == fold.SEPARATOR
    special = special or fold.FIRST_FLAG <= code <= fold.LAST_FLAG
    return code << 8 | special * fold.SPECIAL | kind


def main() -> None:
    table = [0] * (fold.CODES + 2 * fold.ENTITY_SLOTS)
    for code in range(fold.CODES):
        text = folded(chr(code))
        if len(text) == 1:
            table[code] = entry(text)
        else:
            table[code] = len(table) << 8 | fold.SPECIAL | fold.SEVERAL
            table += [*map(entry, text), 0]
    for name, text in html.entities.html5.items():
        if name.endswith(";") and len(text) == 1:
            value = 0
            for byte in name[:-1].encode():
                value = (value * fold.ENTITY_BASE + byte) & 0xFFFFFFFF
            slot = value % fold.ENTITY_SLOTS
            while table[fold.CODES + 2 * slot]:
                assert table[fold.CODES + 2 * slot] != value
                slot = (slot + 1) % fold.ENTITY_SLOTS
            table[fold.CODES + 2 * slot : fold.CODES + 2 * slot + 2] = value, ord(text)
    # Stored as differences, which compress to a tenth.
    np.savez_compressed(TARGET, steps=np.diff(table, prepend=0).astype(np.uint32))


if __name__ == "__main__":
    main()
