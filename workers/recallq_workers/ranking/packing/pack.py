"""The default packer: whole items as JSON, in the order of their rank."""

from collections.abc import Sequence

from recallq.wire.results import INSTRUCTION
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing.budget import Budget
from recallq_workers.ranking.packing.offers import Offer, Packed, Shown, compact, narrowed
from recallq_workers.ranking.packing.passage import best_passage

LEAST_PASSAGE_BYTES = 160
"""Optional fields of an item are dropped until its text has this much room."""
SPARED_FIRST = ("metadata", "heading", "title", "speaker", "sheet", "symbol", "path")


def context_json(mode: str, items: Sequence[str]) -> str:
    """The context around items that are already encoded."""
    return compact({"instruction": INSTRUCTION, "mode": mode, "items": []})[:-2] + ",".join(items) + "]}"


def pack(offered: Sequence[Sequence[Offer]], questions: Sequence[Question], budget: Budget, mode: str) -> Packed:
    """Take up to `limit` items for each question, in turns, passing over those that do not fit.

    A question's first item is cut down if it is too big even by itself: to the question's share, or failing that to
    all the room that is left.
    """
    whole = room = budget.room - budget.cost(context_json(mode, []))
    taken: dict[int, tuple[str, str]] = {}
    passed_over: list[int] = []
    waiting = [iter(offers) for offers in offered]
    for turn in range(questions[0].limit):
        for number, (question, offers) in enumerate(zip(questions, waiting, strict=True)):
            for offer in offers:
                if offer.item.id in taken or offer.item.id in passed_over:
                    continue
                body = compact(offer.shown)
                if turn == 0 and budget.cost(body) > whole:
                    shares = (room // (len(offered) - number), room)
                    body = next(filter(None, (_shortened(offer.shown, question, budget, s) for s in shares)), body)
                if (cost := budget.cost(body)) > room:
                    passed_over.append(offer.item.id)
                    continue
                taken[offer.item.id] = offer.item.key, body
                room -= cost + budget.cost(",")
                break
    context = context_json(mode, [body for _, body in taken.values()])
    return Packed(context, [key for key, _ in taken.values()], list(taken), passed_over)


def _shortened(shown: Shown, question: Question, budget: Budget, room: float) -> str | None:
    """The item's best passage in at most `room`, or None if not even its attribution fits."""
    source, data = dict(shown["source"]), shown["text"].encode()
    bare = shown | {"text": "", "source": source, "truncated": True}
    for name in SPARED_FIRST:
        if budget.cost(compact(bare)) + LEAST_PASSAGE_BYTES > room:
            source.pop(name, None)
    allowed = int(room - budget.cost(compact(bare)))
    while allowed >= len("\U0010ffff".encode()):
        start, end = best_passage(shown["text"], question, allowed)
        body = compact(narrowed(bare, data[:start].decode(), data[start:end].decode()))
        # JSON's escapes, and a span with more digits, are only known now.
        if (excess := budget.cost(body) - room) <= 0:
            return body
        allowed = max(int(allowed - excess), allowed // 2)
    return None
