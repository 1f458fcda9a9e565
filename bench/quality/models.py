"""Measure a local model on the workplace sample: `python -m bench.quality.models '{"onnx": "...", "dimension": 384}'`.

The notes stay in English. The questions are asked in English, and then in model-made translations.
"""

import argparse
import csv
import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from bench.quality import workplace
from bench.quality.measuring import figures
from recallq_shared.models import USUAL_FLOOR, Local
from recallq_workers.embedding.calibration import measure_floor
from recallq_workers.embedding.local import LocalModel
from recallq_workers.ranking.corpus import Vector


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entry", type=Local.model_validate_json, help="as in RECALLQ_MODELS")
    entry = parser.parse_args().entry
    model = LocalModel.listed_as(entry)
    embed_query = cache(model.embed_query)

    def embed_queries(texts: Sequence[str]) -> Vector:
        return np.array([embed_query(text) for text in texts])

    measured = measure_floor(embed_queries, model.embed)
    print(f"pooling {model.pooling}, window {model.window}, measured floor {measured}")
    data = workplace.data_set(model.embed)
    with Path(__file__).with_name("workplace.tsv").open(encoding="utf-8") as file:
        translations = {row["english"]: row for row in csv.DictReader(file, delimiter="\t")}
    for language in ("english", "german", "spanish"):
        for floor in dict.fromkeys((measured, USUAL_FLOOR)):
            queries = [
                replace(
                    query,
                    text=translations[query.text][language],
                    embed=embed_queries,
                    floor=floor,
                    english_only=entry.english_only,
                )
                for query in data.queries
            ]
            means = (f"{name} {statistics.fmean(each):.3f}" for name, each in figures(replace(data, queries=queries)))
            print(f"{language:8} floor {floor:.2f}:", ", ".join(means), flush=True)


if __name__ == "__main__":
    main()
