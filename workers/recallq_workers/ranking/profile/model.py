"""Whether a text tells something lasting about its writer: a logistic regression on hashed word n-grams and length.

It uses no embedding, so it is the same for every brain and needs no vector to have arrived. `python -m bench.profile`
fits it. Its scores are index terms, so raise `ANALYSER_VERSION` with new weights.
"""

import math
import re
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recallq_shared.text.sentences import Span, sentence_spans

Weights = NDArray[np.floating]
"""One for each bucket, then those of the length and of the constant."""

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
BUCKETS = 2**15
LINE_CHARS = 240
"""Of a longer text, only a run of sentences about this long is scored and quoted."""
MAX_SENTENCES = 24
USUAL_BYTES = 75
ENOUGH_BYTES = 160
"""Up to here a longer text is likelier to tell something. Beyond, it is as likely to be a task or a paste."""

_TOKEN = re.compile(r"[\u3040-\u9fff]|\w+|[^\w\s]")


@cache
def fitted() -> Weights:
    with np.load(WEIGHTS_FILE) as file:
        return np.asarray(file["weights"], np.float64)


def features(text: str) -> tuple[list[int], list[float]]:
    """The places of the weights that count for the text, and what each is multiplied by."""
    tokens = _TOKEN.findall(text.lower().replace("’", "'"))
    grams = {*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))}
    buckets = sorted({zlib.crc32(gram.encode()) % BUCKETS for gram in grams})
    length = math.log(min(max(len(text.encode()), 1), ENOUGH_BYTES) / USUAL_BYTES)
    return [*buckets, BUCKETS, BUCKETS + 1], [*[len(buckets) ** -0.5] * len(buckets), length, 1.0]


def log_odds(text: str, weights: Weights) -> float:
    places, values = features(text)
    return float(weights[places] @ values)


def best_line(text: str, weights: Weights) -> tuple[float, Span]:
    """The log-odds of the part of the text that is likeliest to last, and that part. Minus infinity if it has none."""
    scored = [(log_odds(text[start:end], weights), (start, end)) for start, end in _runs(text)]
    return max(scored, default=(-math.inf, (0, len(text))))


def _runs(text: str) -> Iterator[Span]:
    """Each longest run of sentences that makes a line."""
    if len(text) <= LINE_CHARS:
        yield 0, len(text)
        return
    sentences, reached = sentence_spans(text)[:MAX_SENTENCES], 0
    for start, own_end in sentences:
        end = max(own_end, *(end for _, end in sentences if end - start <= LINE_CHARS), 0)
        if reached < end <= start + 2 * LINE_CHARS:
            yield start, end
        reached = end
