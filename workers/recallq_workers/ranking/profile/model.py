"""Whether a text tells something lasting about its writer, as the mean log-odds of two logistic regressions.

One reads hashed word n-grams, and serves every brain. The other is a head on the embedding, and tells "I'm vegan" from
"I'm hungry"; only the built-in embedding models have one. `python -m bench.profile` fits them. The first one's scores
are in the index, so raise `ANALYSER_VERSION` with new weights.
"""

import math
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recallq_shared.text.sentences import Span, sentence_spans

Numbers = NDArray[np.floating]

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
BUCKETS = 2**15
LINE_CHARS = 240
"""Of a longer text, only a run of sentences about this long is scored and quoted."""
MAX_SENTENCES = 24
USUAL_BYTES = 75
ENOUGH_BYTES = 160
"""Up to here a longer text is likelier to tell something. Beyond, it is as likely to be a task or a paste."""

_TOKEN = re.compile(r"[\u3040-\u9fff]|\w+|[^\w\s]")


@dataclass(frozen=True, slots=True)
class LastingModel:
    """Each has a weight for every bucket or dimension, then those of the length and of the constant."""

    words: Numbers
    head: Numbers | None = None

    def by_words(self, text: str) -> float:
        places, values = word_features(text)
        return float(self.words[places] @ values)

    def best_line(self, text: str) -> tuple[float, Span]:
        """The log-odds, by its words, of the likeliest part of the text, and that part. Minus infinity if none."""
        scored = [(self.by_words(text[start:end]), (start, end)) for start, end in _runs(text)]
        return max(scored, default=(-math.inf, (0, len(text))))

    def with_embedding(self, by_words: float, text: str, vector: Numbers | None) -> float:
        """A long text's vector says little about the few sentences that are quoted of it, and is not used."""
        if self.head is None or vector is None or len(text) > LINE_CHARS:
            return by_words
        return (by_words + float(self.head[:-2] @ vector + self.head[-2] * length_of(text) + self.head[-1])) / 2


@cache
def fitted(embedding: str = "") -> LastingModel:
    """With the head for the built-in embedding model of this name."""
    with np.load(WEIGHTS_FILE) as file:
        return LastingModel(file["words"].astype(np.float64), file.get(f"head_{embedding}"))


def length_of(text: str) -> float:
    return math.log(min(max(len(text.encode()), 1), ENOUGH_BYTES) / USUAL_BYTES)


def word_features(text: str) -> tuple[list[int], list[float]]:
    """The places of the weights that count for the text, and what each is multiplied by."""
    tokens = _TOKEN.findall(text.lower().replace("’", "'"))
    grams = {*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))}
    buckets = sorted({zlib.crc32(gram.encode()) % BUCKETS for gram in grams})
    return [*buckets, BUCKETS, BUCKETS + 1], [*[len(buckets) ** -0.5] * len(buckets), length_of(text), 1.0]


def _runs(text: str) -> Iterator[Span]:
    """Each longest run of sentences that makes a line. One sentence may be twice as long."""
    if len(text) <= LINE_CHARS:
        yield 0, len(text)
        return
    sentences, reached = sentence_spans(text)[:MAX_SENTENCES], 0
    for start, own_end in sentences:
        end = max(end for _, end in sentences if end == own_end or end - start <= LINE_CHARS)
        if reached < end <= start + 2 * LINE_CHARS:
            yield start, end
        reached = end
