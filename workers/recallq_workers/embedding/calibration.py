"""Measuring a model's similarity floor: the cosine below which a match is noise.

Models differ widely in it. Unrelated texts score about 0 with one, and 0.7 with another. So the model embeds a fixed
set of questions and answers, and the floor is put between what it gives to unrelated pairs and to related ones.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from recallq_workers.ranking.corpus import Vector

SHARE = 0.43
"""How far the floor lies from the unrelated pairs' mean to the related ones'. This gives the default model 0.2."""

Embed = Callable[[Sequence[str]], Vector | Sequence[Vector]]


def measure_floor(embed_queries: Embed, embed_passages: Embed) -> float:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    questions, answers = zip(*(line.split("\t") for line in lines), strict=True)
    cosines = np.array(embed_queries(questions)) @ np.array(embed_passages(answers)).T
    belong = np.eye(len(cosines), dtype=bool)
    related, unrelated = float(cosines[belong].mean()), float(cosines[~belong].mean())
    return round(min(unrelated + SHARE * (related - unrelated), 0.99), 2)
