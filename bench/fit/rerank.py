"""Fit how a reranker joins the ranking, and measure its gain and cost: `python -m bench.fit.rerank MODEL FOLDER...`."""

import argparse
import gc
import math
import random
import shelve
import statistics
import time
from collections.abc import MutableMapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench.fit import cases as made
from bench.fit import features, report, tables
from bench.fit.cases import Case
from bench.fit.fitting import Fit
from bench.fit.solver import Choice
from bench.fit.tables import Columns
from bench.quality.data import CACHE, Embeddings, load
from recallq_workers.ranking.fusion.fuse import reranked_support_features
from recallq_workers.ranking.fusion.reranking import to_rerank
from recallq_workers.ranking.fusion.scoring import reranker_leads, scored
from recallq_workers.ranking.matching import Matching
from recallq_workers.reranking.local import CrossEncoder

CANDIDATES, MAX_TOKENS = 16, 384


def reranked(case: Case, model: CrossEncoder, kept: MutableMapping[str, tuple[float, float]]) -> tuple[Case, float]:
    """The case with the model's scores, and the processor seconds that those took."""
    corpus, question, found = case.query.corpus, case.question, features.found(case)
    query, passages = to_rerank(corpus, question, found, Matching(corpus, question, found), CANDIDATES)
    for passage in passages.values():
        if (key := f"{query}\n{passage}") not in kept:
            started = time.process_time()
            kept[key] = model.score(query, [passage], math.inf)[0], time.process_time() - started
    results = {item: kept[f"{query}\n{passage}"] for item, passage in passages.items()}
    scores = {item: score for item, (score, _) in results.items()}
    return replace(case, reranked=scores), sum(seconds for _, seconds in results.values())


def first_place(columns: Columns, case: Case) -> list[Choice]:
    matching, pool = features.pooled(case)
    if not pool.reranked:
        return []
    scores, _, _, kept = scored(case.question, matching, replace(pool, reranked={}))
    rows = columns.rows(len(scores), RERANK={"own": scores, "lead": reranker_leads(pool)})
    right = np.array([bool(case.query.evidence_in(item)) for item in pool.items])
    return [Choice(rows[kept], right[kept])] if right[kept].any() else []


def support(columns: Columns, case: Case) -> list[Choice]:
    ranking = report.outcome(replace(case, reranked=None)).ranking
    found = reranked_support_features(ranking.support, case.reranked)
    return [columns.yes_or_no(found, yes=bool(case.query.relevant))] if case.reranked else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a cross-encoder's repository or folder")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--file", default="onnx/model_quantized.onnx")
    parser.add_argument("--questions", type=int, default=40, help="answerable ones of each set; half as many others")
    arguments = parser.parse_args()
    gc.disable()
    embed, model = Embeddings(), CrossEncoder(arguments.model, arguments.file, MAX_TOKENS)
    cases: list[Case] = []
    for folder in arguments.folders:
        own = made.as_given([load(folder, embed)])
        random.Random(3).shuffle(own)
        answerable = [case for case in own if case.query.relevant][: arguments.questions]
        cases += [*answerable, *made.near_misses(answerable)]
        cases += [case for case in own if not case.query.relevant][: arguments.questions // 2]
    with shelve.open(CACHE / f"bench-reranked-{Path(arguments.model).name}") as kept:
        cases, seconds = map(list, zip(*(reranked(case, model, kept) for case in cases), strict=True))

    fit = Fit([])
    fit.step(["RERANK"], first_place, cases)
    fit.step(["RERANKED_SUPPORT"], support, cases)
    tables.FILE.write_text(tables.rewritten(tables.FILE.read_text()))

    pairs = []
    for case in cases:
        with tables.trying(fit.without[case.fold]):
            pairs.append((report.outcome(replace(case, reranked=None)), report.outcome(case)))
    for name in [*dict.fromkeys(case.data.name for case in cases), "all"]:
        own = [pair for pair in pairs if name in ("all", pair[0].case.data.name)]
        for measure, values in (
            ("recall", [[each.recall for each in pair] for pair in own if pair[0].recall is not None]),
            (
                "abstains wrongly",
                [[not e.ranking.supported for e in pair] for pair in own if pair[0].recall is not None],
            ),
            ("abstains rightly", [[not e.ranking.supported for e in pair] for pair in own if pair[0].recall is None]),
        ):
            if values:
                before, after = np.mean(values, axis=0)
                print(f"{name:16} {measure:18} {before:.3f} without, {after:.3f} with, of {len(values)}")
    print(f"median processor time for {CANDIDATES} passages: {1000 * statistics.median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
