"""Measure a local model on the workplace sample: `python -m bench.quality.models multilingual`.

The notes stay in English. The questions are asked in English, and then in model-made translations.
"""

import argparse
import csv
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import psutil

from bench.quality import workplace
from bench.quality.measuring import figures
from recallq_shared.models import BUILT_IN, ENGLISH, USUAL_FLOOR, Local
from recallq_workers.embedding import calibration
from recallq_workers.embedding.calibration import measure_floor
from recallq_workers.embedding.local import LocalModel
from recallq_workers.ranking.corpus import Vector


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entry", help="the name of a built-in model, or an entry as in RECALLQ_MODELS")
    given = parser.parse_args().entry
    entry = BUILT_IN.get(given) or Local.model_validate_json(given)
    _costed(ENGLISH)
    model = _costed(entry)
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


def _costed(entry: Local) -> LocalModel:
    """Load the model, and print what it takes."""
    lines = Path(calibration.__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    questions, answers = zip(*(line.split("\t") for line in lines), strict=True)
    passages = [" ".join((answers * 2)[at : at + 8]) for at in range(len(answers))]
    process = psutil.Process()
    memory, started = process.memory_info().rss, time.process_time()
    model = LocalModel.listed_as(entry)
    costs = [f"loading {time.process_time() - started:.1f} s"]
    for name, texts in (("question", questions * 5), ("passage", passages * 3)):
        started = time.process_time()
        model.embed(texts)
        costs.append(f"a {name} {1000 * (time.process_time() - started) / len(texts):.1f} ms")
    print(f"{entry.onnx}: {(process.memory_info().rss - memory) >> 20} MiB; CPU for", ", ".join(costs))
    return model


if __name__ == "__main__":
    main()
