"""Keeping what was erased out of later writes.

A program's write is kept out if it repeats both the ID and the text of something erased. Files get renamed and edited,
so for them either is enough. Neither applies to another owner's write, nor to a text that its source holds now.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from recallq.wire.sources import Append, Message, Source
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.erasure import unlogged
from recallq_shared.erasure.log import Digests, Mark, digests_of, stored_marks
from recallq_shared.jobs import durable
from recallq_shared.problems import ProblemError
from recallq_shared.sources.versions import digest_of
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
REMEDY = "to bring it back, use `revive`"
_OWNERS = ("project", "user_id", "agent_id")


@dataclass(frozen=True, slots=True)
class Sifted:
    """What is left of one source."""

    source: Source | None
    messages_out: int = 0
    """Of a conversation that is kept in part."""


@dataclass(frozen=True, slots=True)
class _Sent:
    key: str | None
    scope: NamedScope
    text: str | None
    messages: Sequence[Message]


def sift_file(connection: Connection, brain: BrainState, pin: NamedScope, sources: Sequence[Source]) -> list[Sifted]:
    """The caller holds the brain's lock."""
    if not brain.erased_epoch:
        return [Sifted(source) for source in sources]
    sent = [_whole(source, pin) for source in sources]
    unlogged.log_gaps(connection, brain.id, {each.key: each.messages for each in sent if each.messages})
    return list(map(_without, sources, sent, _erased(connection, brain.id, sent, from_file=True)))


@contextmanager
def sifted_sources(
    connection: Connection, brain: BrainState, pin: NamedScope, sources: Sequence[Source], job_id: str
) -> Iterator[Sequence[Source]]:
    """Yield what may be stored, and warn of the rest. Raises if that is nothing."""
    if all(source.revive or not source.id for source in sources):
        yield sources
        return
    sent = [_whole(source, pin) for source in sources]
    with _unchanged(connection, brain, sent) as erased:
        erased = [set() if source.revive else out for source, out in zip(sources, erased, strict=True)]
        sifted = list(map(_without, sources, sent, erased))
        if not (left := [each.source for each in sifted if each.source]):
            raise _refusal("sources")
        if warnings := [
            _warning(f"sources[{place}]", each.messages_out)
            for place, each in enumerate(sifted)
            if each.messages_out or not each.source
        ]:
            durable.warn(connection, job_id, warnings)
            connection.execute(SQL["recount"], [len(left), job_id])
        yield left


@contextmanager
def sifted_append(
    connection: Connection, brain: BrainState, pin: NamedScope, key: str, append: Append, job_id: str
) -> Iterator[Append]:
    """As `sifted_sources`. A message with no ID is newly said, whatever its text."""
    if append.revive or not any(message.id for message in append.messages):
        yield append
        return
    with _unchanged(connection, brain, [_Sent(key, scopes.named(append.scope) | pin, None, append.messages)]) as [out]:
        if len(out) == len(append.messages):
            raise _refusal("messages")
        if out:
            durable.warn(connection, job_id, [_warning("messages", len(out))])
        yield append.model_copy(update={"messages": [m for place, m in enumerate(append.messages) if place not in out]})


@contextmanager
def _unchanged(connection: Connection, brain: BrainState, sent: list[_Sent]) -> Iterator[list[set[int]]]:
    """Yield `_erased`. Sources are locked only as they are stored, so look afterwards for an erasure in between."""
    yield _erased(connection, brain.id, sent) if brain.erased_epoch else [set() for _ in sent]
    if connection.execute(SQL["erased_since"], [brain.id, brain.epoch]).rowcount:
        digests = digests_of(connection, brain.id)
        subjects = [digests.of("source", each.key) for each in sent]
        if connection.execute(
            SQL["logged_since"], {"brain": brain.id, "epoch": brain.epoch, "subjects": subjects}
        ).rowcount:
            detail = "A source with one of these IDs is being erased at this moment. Send the request again."
            raise ProblemError(503, "being_erased", detail, retry_after=1)


def _whole(source: Source, pin: NamedScope) -> _Sent:
    """Messages are numbered as they would be stored, so that those after an erased one keep their IDs."""
    numbered = [m if m.id else m.model_copy(update={"id": str(n)}) for n, m in enumerate(source.messages or [], 1)]
    return _Sent(source.id, scopes.named(source.scope) | pin, source.text, numbered)


def _without(source: Source, sent: _Sent, out: set[int]) -> Sifted:
    if not out:
        return Sifted(source)
    left = [message for place, message in enumerate(sent.messages) if place not in out]
    return Sifted(source.model_copy(update={"messages": left}), len(out)) if left else Sifted(None)


def _marks(digests: Digests, sent: _Sent) -> list[Mark]:
    if sent.text is not None:
        return [digests.document(digest_of(sent.text))]
    return [digests.message(m.id or "", m.whole_text, m.occurred_at) for m in sent.messages]


def _erased(connection: Connection, brain_id: int, sent: list[_Sent], *, from_file: bool = False) -> list[set[int]]:
    """For each source, the positions of its erased messages. A document counts as one message."""
    digests = digests_of(connection, brain_id)
    subjects = [digests.of("source", each.key) for each in sent]
    marks = [_marks(digests, each) for each in sent]
    # An exported chat has one ID whatever its file is called.
    exported = connection.execute(SQL["chats"], [[each.key for each in sent if each.messages]]) if from_file else ()
    chats = {key: digests.of("chat", chat) for key, chat in exported}
    contents = [*chats.values(), *(mark.content for own in marks for mark in own)] if from_file else []
    logged: defaultdict[object, list[dict[str, str]]] = defaultdict(list)
    asked = {"brain": brain_id, "subjects": subjects, "contents": contents}
    for subject, part, content, scope in connection.execute(SQL["logged"], asked):
        logged[subject, part].append(scope)
        logged[content].append(scope)
    if not logged:
        return [set() for _ in sent]
    stored: dict[str | None, int] = dict(connection.execute(SQL["stored"], [brain_id, [each.key for each in sent]]))

    def positions(each: _Sent, subject: str, own: list[Mark]) -> set[int]:
        owners = digests.scope({name: value for name, value in each.scope.items() if name in _OWNERS})

        def is_logged(sought: object) -> bool:
            return any(all(scope.get(name, v) == v for name, v in owners.items()) for scope in logged.get(sought, ()))

        if from_file and each.key not in stored and (is_logged((subject, "")) or is_logged(chats.get(each.key, ""))):
            return set(range(len(own)))
        out = {n for n, m in enumerate(own) if is_logged((subject, m.part)) or (from_file and is_logged(m.content))}
        if out and each.key in stored:
            held = {digest for *_, mark in stored_marks(connection, digests, [stored[each.key]]) for digest in mark}
            return {place for place in out if held.isdisjoint(own[place])}
        return out

    return list(map(positions, sent, subjects, marks))


def _warning(field: str, messages: int) -> str:
    what = f"{messages:,} of its messages were erased earlier, and are" if messages else "it was erased earlier, and is"
    return f"`{field}`: {what} left out; {REMEDY}"


def _refusal(field: str) -> ProblemError:
    return ProblemError(409, "erased", f"This was erased earlier, so nothing was stored; {REMEDY}.", field=field)
