"""Text for large brains: up to 20,000 real fragments, and as many generated ones as are wanted beyond them."""

import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recallq_shared.lazy import lazy
from recallq_workers.embedding.local import LocalModel

REAL = 20_000
SETS = ("musique", "hotpotqa", "2wiki", "scifact")
MAX_CHARS = 700
RARE = 20
"""A word in at most this many real fragments is respelt in each generated copy, so the vocabulary keeps growing."""
DRIFT = 0.6
"""How far a generated vector is moved from its real one. Their cosine comes to about 0.75."""

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_WORD = re.compile(r"([^\W\d_]{4,})")
_DIGITS = ("sa", "ko", "ru", "zan", "vik", "tho", "mur", "dal", "pex", "gon")


def sources_of(folder: Path) -> dict[str, list[dict[str, Any]]]:
    brains = defaultdict(list)
    with gzip.open(folder / "sources.jsonl.gz", "rt", encoding="utf-8") as lines:
        for source in map(json.loads, lines):
            brains[source.pop("brain")].append(source)
    return brains


def questions_of(folder: Path) -> list[dict[str, Any]]:
    with (folder / "queries.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@dataclass(frozen=True)
class Texts:
    data: Path
    work: Path
    count: int = REAL
    """How many are real."""

    @lazy
    def real(self) -> list[tuple[str, str]]:
        """Titles and texts: each sentence of the sets' passages by itself, and each pair of sentences.

        The passages that musique's questions need come first, so that every brain can answer them.
        """
        needed = {source for question in questions_of(self.data / "musique") for source in question["relevant"]}
        passages = [s for name in SETS for sources in sources_of(self.data / name).values() for s in sources]
        random.Random(0).shuffle(passages)
        fragments = {}
        for passage in sorted(passages, key=lambda passage: passage["id"] not in needed):
            sentences = _SENTENCE_END.split(" ".join(passage["text"].split()))
            pairs = [" ".join(sentences[n : n + 2]) for n in range(0, len(sentences), 2)]
            fragments.update(
                {(passage["title"], text): None for text in pairs + sentences if 20 < len(text) < MAX_CHARS}
            )
        if len(fragments) < self.count:
            raise SystemExit(f"{self.data} gives only {len(fragments):,} fragments, and {self.count:,} are needed.")
        return list(fragments)[: self.count]

    @lazy
    def real_vectors(self) -> NDArray[np.float32]:
        file = self.work / f"vectors-{self.count}.npy"
        if not file.exists():
            np.save(file, LocalModel(threads=2).embed([f"{title}\n{text}" for title, text in self.real]))
        return np.load(file)

    def fragments(self, start: int, stop: int) -> Iterator[tuple[str, str]]:
        for number in range(start, stop):
            copy, original = divmod(number, self.count)
            title, text = self.real[original]
            yield (self._respelt(title, copy), self._respelt(text, copy)) if copy else (title, text)

    def vectors(self, start: int, stop: int) -> NDArray[np.float32]:
        """A generated one drifts by the difference of two real ones, which keeps it among them."""
        real, numbers = self.real_vectors, np.arange(start, stop)
        one, other = np.random.default_rng(start).integers(len(real), size=(2, len(numbers)))
        moved = real[numbers % len(real)] + DRIFT * (numbers >= len(real))[:, None] * (real[one] - real[other])
        return (moved / np.linalg.norm(moved, axis=1, keepdims=True)).astype(np.float32)

    @lazy
    def _common(self) -> frozenset[str]:
        counts = Counter(word for title, text in self.real for word in set(_WORD.findall(f"{title} {text}".lower())))
        return frozenset(word for word, count in counts.items() if count > RARE)

    def _respelt(self, text: str, copy: int) -> str:
        parts, ending = _WORD.split(text), "".join(_DIGITS[int(digit)] for digit in str(copy))
        parts[1::2] = [word if word.lower() in self._common else word + ending for word in parts[1::2]]
        return "".join(parts)
