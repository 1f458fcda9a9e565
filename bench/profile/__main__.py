"""How much of the evidence a profile holds, with no query: `python -m bench.profile FOLDER [--write]`.

FOLDER holds the data sets. The model is fitted on `assistant` and `examples.tsv`, and each user of `assistant` is
measured with a fit that left them out. With `--write`, the fit on all of them replaces the product's weights.
"""

import argparse
import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.budget.brains import MemoryBrain
from bench.profile.fitting import Example, fit, written_examples
from bench.quality.data import Embeddings
from bench.quality.memory import MemoryCorpus
from recallq.wire.results import INSTRUCTION
from recallq.wire.sources import Source
from recallq_shared.models import BUILT_IN, ENGLISH, MULTILINGUAL, USUAL_FLOOR, Local
from recallq_workers.ranking.corpus import Item, Postings
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing import PackingOptions, pack
from recallq_workers.ranking.packing.render import Budget
from recallq_workers.ranking.profile.lines import LEAST_LOG_ODDS, Line, choose_lines, grade, in_time
from recallq_workers.ranking.profile.model import WEIGHTS_FILE, LastingModel

BUDGET = 2560
SETS = {
    ENGLISH.name: ("assistant", "longmemeval", "preferences"),
    MULTILINGUAL.name: ("assistant", "assistant-languages"),
}
LASTING = ("fact", "change", "request")
"""The questions that count in the `assistant` sets. In the others, all do whose evidence is a user's turn."""
FOLDS = 5


@dataclass(frozen=True, eq=False)
class User:
    brain: MemoryBrain
    said: list[Item]
    evidence: list[set[str]]
    """Each question's messages."""
    changes: list[tuple[set[str], set[str]]]
    """The messages that a question's evidence replaces, with that evidence."""
    floor: float

    def examples(self) -> list[Example]:
        lasting = set().union(*self.evidence, *(stale for stale, _ in self.changes))
        vectors = self.brain.corpus.vectors([item.id for item in self.said])
        return [Example(item.text, vectors[item.id], item.message_id in lasting) for item in self.said]

    @property
    def question(self) -> Question:
        now = max(map(in_time, self.said))[0]
        return Question("", "english", now, 10, frozenset(), min_similarity=self.floor, model_floor=self.floor)

    def profile(self, model: LastingModel) -> list[Line]:
        grades = {item.id: grade(model.best_line(item.text)[0]) for item in self.said}
        ids = np.array([item for item, each in grades.items() if each], np.int32)
        graded = Postings(len(ids), ids, np.array([grades[item] for item in ids.tolist()], np.uint8))
        return choose_lines(self.brain.corpus, graded, self.question, BUDGET, model)

    def baseline(self, key: Callable[[Item], Any]) -> list[Line]:
        return [Line(item, (0, len(item.text))) for item in sorted(self.said, key=key, reverse=True)]

    def quoted(self, lines: Sequence[Line]) -> dict[str | None, bool]:
        """The messages in the packed text, and whether each is whole."""
        options = PackingOptions(Budget(BUDGET), "investigation", INSTRUCTION + "\n", profile=lines)
        packed = pack(self.brain.corpus, self.brain, [self.question], [[]], options)
        return {item.source.message_id: not item.truncated for item in packed.context.items}


def users_of(folder: Path, embed: Embeddings) -> Iterator[User]:
    """Only the user's turns are loaded, since no other can be in a profile."""
    brains: defaultdict[str, list[Source]] = defaultdict(list)
    with gzip.open(folder / "sources.jsonl.gz", "rt", encoding="utf-8") as lines:
        for fields in map(json.loads, lines):
            fields["messages"] = [message for message in fields["messages"] if message["speaker"] == "user"]
            brains[fields.pop("brain")].append(Source.model_validate(fields))
    questions = [json.loads(line) for line in (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines()]
    for name, sources in brains.items():
        corpus = MemoryCorpus(sorted(sources, key=lambda source: str(source.occurred_at)), embed)
        said = {item.message_id for item in corpus.all_items}
        own = [each for each in questions if each["brain"] == name and said & set(each["relevant"])]
        own = [each for each in own if each["category"] in LASTING or not folder.name.startswith("assistant")]
        changes = [(set(each["stale"]), set(each["relevant"])) for each in own if each.get("stale")]
        evidence, floor = [set(each["relevant"]) for each in own], embed.model.min_similarity or USUAL_FLOOR
        yield User(MemoryBrain(corpus, sources), corpus.all_items, evidence, changes, floor)


def report(name: str, profiles: dict[User, list[Line]]) -> None:
    shares, whole, misleading = [], [], []
    for user, lines in profiles.items():
        quoted = user.quoted(lines)
        shares += [sum(message in quoted for message in each) / len(each) for each in user.evidence]
        whole += [sum(quoted.get(message, False) for message in each) / len(each) for each in user.evidence]
        misleading += [bool(stale & quoted.keys() and not now & quoted.keys()) for stale, now in user.changes]
    stale_alone = f"; an outdated line alone in {sum(misleading)} of {len(misleading)} changes" if misleading else ""
    print(f"  {name:14} {np.mean(shares):.3f} of {len(shares)} questions, {np.mean(whole):.3f} whole{stale_alone}")


def report_admitted(chats: Sequence[Example], written: Sequence[Example]) -> None:
    admitted: defaultdict[tuple[str, bool], list[bool]] = defaultdict(list)
    for fold in range(FOLDS):
        model = fit([*chats, *(each for number, each in enumerate(written) if number % FOLDS != fold)])
        for text, vector, lasts in written[fold::FOLDS]:
            words = model.by_words(text)
            both = model.with_embedding(words, text, vector)
            admitted["profile", lasts].append(grade(words) > 0 and both >= LEAST_LOG_ODDS)
            admitted["words alone", lasts].append(words >= LEAST_LOG_ODDS)
    print("examples.tsv, cross-validated")
    for name in ("profile", "words alone"):
        lasting, others = np.mean(admitted[name, True]), np.mean(admitted[name, False])
        print(f"  {name:14} admits {lasting:.2f} of what lasts, and {others:.2f} of the rest")


def measure(folder: Path, embedding: Local, sets: Sequence[str]) -> LastingModel:
    """Print the figures for one embedding model, and return the fit that has seen all of `assistant`."""
    embed = Embeddings(model=embedding)
    seen, written = list(users_of(folder / "assistant", embed)), written_examples(embed)

    def chats(without: User | None = None) -> list[Example]:
        return [example for user in seen if user is not without for example in user.examples()]

    print(f"\nThe embedding model `{embedding.name}`")
    report_admitted(chats(), written)
    model = fit([*chats(), *written])
    for name in sets:
        print(name)
        users = seen if name == "assistant" else list(users_of(folder / name, embed))
        fits = {user: fit([*chats(user), *written]) if user in seen else model for user in users}
        report("profile", {user: user.profile(fits[user]) for user in users})
        report("words alone", {user: user.profile(LastingModel(fits[user].words)) for user in users})
        report("newest first", {user: user.baseline(in_time) for user in users})
        report("longest first", {user: user.baseline(lambda item: len(item.text.encode())) for user in users})
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    fits = {name: measure(arguments.folder, BUILT_IN[name], sets) for name, sets in SETS.items()}
    if arguments.write:
        heads: dict[str, Any] = {f"head_{name}": model.head for name, model in fits.items()}
        np.savez_compressed(WEIGHTS_FILE, words=fits[ENGLISH.name].words.astype(np.float16), **heads)


if __name__ == "__main__":
    main()
