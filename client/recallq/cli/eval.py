"""`recallq eval`: score a brain on labelled questions, and compare channel settings."""

import json
import statistics
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recallq.cli import options
from recallq.cli.context import fate
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import console, line, note, print_table, say
from recallq.connection import DEFAULT_BRAIN

if TYPE_CHECKING:
    from recallq.client import Client

app = typer.Typer()
EXAMPLE = '{"query": "who signs off on Vault changes?", "relevant": ["runbook.md"]}'


@dataclass(frozen=True)
class Labelled:
    query: str
    relevant: list[str]
    brain: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    query: str
    relevant: list[str]
    missed: list[str]
    first_rank: int | None
    abstained: bool
    milliseconds: float
    why_missed: list[str]


@dataclass(frozen=True)
class Score:
    """A figure is None if no question bears on it."""

    channels: list[str]
    recall: float | None
    all_found: float | None
    reciprocal_rank: float | None
    abstains_wrongly: float | None
    abstains_rightly: float | None
    median_milliseconds: float
    questions: list[Outcome]


def _read(file: Path, brain: str) -> list[Labelled]:
    from recallq.decoding import decode

    decoded = decode(file.read_bytes())
    rows = enumerate(decoded.text.split("\n") if decoded else [], 1)
    if questions := [_labelled(row, f"{file}, line {number}", brain) for number, row in rows if row.strip()]:
        return questions
    raise Failure(f"{file} holds no questions. Write one a line, as in {EXAMPLE}", Exit.BAD_INPUT)


def _labelled(row: str, place: str, brain: str) -> Labelled:
    from pydantic import ValidationError

    from recallq.wire.recall import Recall

    try:
        fields = json.loads(row)
    except (ValueError, RecursionError):
        fields = None
    match fields:
        case {"query": str(query), "relevant": list(relevant)} if all(isinstance(id, str) for id in relevant):
            extra = fields.get("options", {})
        case _:
            raise Failure(f"{place}: expected a JSON object such as {EXAMPLE}", Exit.BAD_INPUT)
    if not isinstance(extra, dict) or extra.keys() & {"query", "channels", "limit"}:
        raise Failure(f"{place}: `options` takes a recall's fields, except query, channels and limit.", Exit.BAD_INPUT)
    if "history" in fields:
        extra["history"] = fields["history"]
    try:
        Recall.model_validate({"query": query, **extra})
    except ValidationError as error:
        first = error.errors()[0]
        raise Failure(f"{place}: {'.'.join(map(str, first['loc']))}: {first['msg']}", Exit.BAD_INPUT) from error
    return Labelled(query, list(dict.fromkeys(relevant)), str(fields.get("brain") or brain), extra)


def _ask(client: "Client", question: Labelled, request: dict[str, Any], *, misses: bool) -> Outcome:
    from recallq.wire.recall import MAX_EXPECTED

    started = time.perf_counter()
    result = client.recall(question.query, cache=False, **(request | question.options))
    milliseconds = 1000 * (time.perf_counter() - started)
    cited = [{item.source.id, item.source.message_id} for item in result.context.items]
    ranks = [rank for rank, ids in enumerate(cited, 1) if ids.intersection(question.relevant)]
    missed = [id for id in question.relevant if not any(id in ids for ids in cited)]
    abstained = result.status != "results"
    why = []
    if misses and missed:
        # A second recall, so that looking into a miss does not count in the time of the first.
        tracing: dict[str, Any] = {**request, **question.options, "expect": missed[:MAX_EXPECTED]}
        why = [fate(each) for each in client.recall(question.query, **tracing).expected or ()]
    return Outcome(question.query, question.relevant, missed, min(ranks, default=None), abstained, milliseconds, why)


def _score(channels: Sequence[str], outcomes: list[Outcome]) -> Score:
    def mean(values: Sequence[float]) -> float | None:
        return statistics.fmean(values) if values else None

    answerable = [outcome for outcome in outcomes if outcome.relevant]
    return Score(
        channels=list(channels),
        recall=mean([1 - len(outcome.missed) / len(outcome.relevant) for outcome in answerable]),
        all_found=mean([not outcome.missed for outcome in answerable]),
        reciprocal_rank=mean([1 / outcome.first_rank if outcome.first_rank else 0 for outcome in answerable]),
        abstains_wrongly=mean([outcome.abstained for outcome in answerable]),
        abstains_rightly=mean([outcome.abstained for outcome in outcomes if not outcome.relevant]),
        median_milliseconds=statistics.median(outcome.milliseconds for outcome in outcomes),
        questions=outcomes,
    )


def _show(scores: Sequence[Score], limit: int, misses: bool) -> None:
    def row(score: Score) -> list[str]:
        shares = (score.recall, score.all_found, score.reciprocal_rank, score.abstains_wrongly, score.abstains_rightly)
        figures = ["-" if share is None else f"{share:.3f}" for share in shares]
        return [",".join(score.channels), *figures, f"{score.median_milliseconds:.0f}"]

    headings = ["channels", f"recall@{limit}", "all found", "MRR", "abstains wrongly", "abstains rightly", "p50 ms"]
    print_table(headings, map(row, scores))
    for score in scores if misses else ():
        say(f"\nMissed with {','.join(score.channels)}:")
        for outcome in score.questions:
            if outcome.missed or not (outcome.relevant or outcome.abstained):
                say(f"  {line(outcome.query)}  ->  {line(', '.join(outcome.missed)) or 'did not abstain'}")
                for why in outcome.why_missed:
                    say(f"      {why}")
    if all(score.recall == 0 for score in scores):
        note("No label matched any item. Labels are source IDs or message IDs: `recallq source list` shows them.")


@app.command("eval")
def evaluate(
    file: Annotated[Path, typer.Argument(dir_okay=False, metavar="FILE", help="JSON Lines, one question a line.")],
    brain: options.Brain = DEFAULT_BRAIN,
    channels: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="A setting to score. Repeat it to compare several.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=50, help="How many items count.")] = 10,
    context_bytes: Annotated[int, typer.Option(min=1024, max=262_144, help="The budget of each recall.")] = 8192,
    misses: Annotated[bool, typer.Option("--misses", help="List the questions that lost evidence, and why.")] = False,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Score a brain on your own labelled questions, and compare channel settings.

    Each line has `query`, and `relevant`: the IDs of the sources or messages that answer it, or `[]` if nothing does.
    It may add `brain`, and `options` for the recall, such as a `scope`.

    For example: `recallq eval questions.jsonl --channels lexical --channels exact,lexical,semantic,graph`
    """
    from contextlib import ExitStack

    from rich.progress import track

    from recallq.wire.recall import CHANNELS, Recall

    questions = _read(file, brain)
    settings = [
        Recall.model_validate({"query": "?", "channels": options.listed([each])}).channels for each in channels or ()
    ]
    progress = console(stderr=True)
    scores = []
    with ExitStack() as stack:
        clients = {name: stack.enter_context(options.connect(name, home)) for name in {q.brain for q in questions}}
        for setting in settings or [list(CHANNELS)]:
            request = {"channels": setting, "limit": limit, "context_bytes": context_bytes}
            asked = track(
                questions, ",".join(setting), console=progress, transient=True, disable=not progress.is_terminal
            )
            scores.append(
                _score(setting, [_ask(clients[question.brain], question, request, misses=misses) for question in asked])
            )
    if as_json:
        print(json.dumps([asdict(score) for score in scores], indent=2))
    else:
        _show(scores, limit, misses)
