"""Merging an export's chats with those that an earlier export gave, whatever its file was called."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count

from pydantic import ValidationError

from recallq.wire.sources import Message, Source
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.storage.database import Connection, named_queries
from recallq_workers.readers import whatsapp
from recallq_workers.readers.chats import part_id, parts
from recallq_workers.readers.file import THREADED_APPS, ExportedChat, invalid

SQL = named_queries(__file__)
_UNDATED = datetime.min.replace(tzinfo=UTC)
_AGREEING_MESSAGES = 3
"""How many must have moved by the same time before the phone is taken to have changed its time zone."""
_WIDEST_ZONES = timedelta(hours=26)


@dataclass(slots=True)
class _Stored:
    key: str
    scope: NamedScope
    messages: list[Message] = field(default_factory=list)
    trusted: bool = True


@dataclass(slots=True)
class Merger:
    """Merges one file. The conversations that it reads stay locked until the caller's transaction ends."""

    connection: Connection
    brain_id: int
    pin: NamedScope
    trusted: bool = True
    """False once it has carried over an untrusted writer's messages, which a trusted upload must not vouch for."""
    warnings: list[str] = field(default_factory=list)

    def merged(self, name: str, chats: Sequence[ExportedChat]) -> list[Source]:
        """Each chat under the ID that it is stored with, and with the stored messages that the export lacks."""
        try:
            if chats[0].app == "WhatsApp":
                return self._whatsapp(name, chats)
            if chats[0].app in THREADED_APPS:
                return self._threads(name, chats)
            stored = self._candidates([chat.id or name for chat in chats], chats[0])
            return [self._chat(chat, stored[chat.id or name]) for chat in chats]
        except ValidationError as error:
            raise invalid(error, "with the messages of an earlier export") from error

    def _chat(self, chat: ExportedChat, candidates: list[_Stored]) -> Source:
        sent = chat.messages or []
        by_id = {message.id: message for message in sent}
        if chat.app == "Slack":  # other workspaces have channels of the same name
            candidates = [c for c in candidates if c.key == chat.id or any(m.id in by_id for m in c.messages)]
        if not candidates:
            return chat
        stored = candidates[0]
        if chat.app == "Slack":
            kept = {m.id: m for m in stored.messages if m.id not in by_id or _edited(m) > _edited(by_id[m.id])}
            self.trusted &= stored.trusted or not kept
            both = sorted((by_id | kept).values(), key=lambda message: (_time(message), message.id))
            return _as(chat, stored.key, both)
        # An assistant's export holds the whole chat, so the newer one stands, whichever is read last.
        is_start = len(sent) < len(stored.messages) and all(
            (a.id, a.whole_text) == (b.id, b.whole_text) for a, b in zip(sent, stored.messages, strict=False)
        )
        if is_start or _UNDATED < _last_said(sent) < _last_said(stored.messages):
            self.trusted &= stored.trusted
            return _as(chat, stored.key, stored.messages, keep_title=True)
        return _as(chat, stored.key, sent)

    def _whatsapp(self, name: str, chats: Sequence[ExportedChat]) -> list[Source]:
        sent = [message for chat in chats for message in chat.messages or ()]
        for first in self._candidates([name], chats[0])[name]:
            stored = self._parts_from(first, chats[0])
            _divide_joined(stored, sent)
            held = [message for part in stored for message in part.messages]
            shift = _change_of_zone(held, sent)
            new = _lacking(
                held, [m.model_copy(update={"occurred_at": _time(m) + shift}) for m in sent] if shift else sent
            )
            if first.key == name or len(new) < len(sent):
                break
        else:
            return list(chats)
        if shift:
            self.warnings.append("its times are in another zone than the earlier export's, and were changed to that")
        last = stored[-1].messages
        numbers = count(max((int(m.id) for m in last if m.id and m.id.isdecimal()), default=0) + 1)
        numbered = [message.model_copy(update={"id": str(next(numbers))}) for message in new]
        return self._grown(chats[0], stored, numbered, keep_title=first.key != name)

    def _threads(self, name: str, chats: Sequence[ExportedChat]) -> list[Source]:
        threads: defaultdict[str, list[ExportedChat]] = defaultdict(list)
        for chat in chats:
            threads[f"{name}#{(chat.id or '').removeprefix(name).split('#')[1]}"].append(chat)
        candidates = self._candidates(list(threads), chats[0])
        merged: list[Source] = []
        for key, own in threads.items():
            if not candidates[key]:
                merged += own
                continue
            stored = self._parts_from(candidates[key][0], own[0])
            times = {message.id: message.occurred_at for part in stored for message in part.messages}
            sent = {}
            for message in (message for chat in own for message in chat.messages or ()):
                # Each Telegram account has its own numbers for the messages of a small chat.
                if times.get(message.id, message.occurred_at) != message.occurred_at:
                    message = message.model_copy(update={"id": f"{message.id}-{_time(message):%Y%m%d%H%M%S}"})
                sent[message.id] = message
            for part in stored:
                part.messages = [max(sent.pop(held.id, held), held, key=_edited) for held in part.messages]
            merged += self._grown(own[0], stored, list(sent.values()))
        return merged

    def _parts_from(self, first: _Stored, chat: Source) -> list[_Stored]:
        stored = [first]
        while more := self._candidates([key := part_id(first.key, len(stored) + 1)], chat)[key]:
            stored += more
        return stored

    def _grown(
        self, chat: ExportedChat, stored: list[_Stored], new: list[Message], *, keep_title: bool = False
    ) -> list[Source]:
        """The new messages join the last part, and the others stay as long as they are."""
        self.trusted &= all(part.trusted for part in stored)
        every = [*(part.messages for part in stored[:-1]), *parts(heapq.merge(stored[-1].messages, new, key=_time))]
        return [
            _as(chat, part_id(stored[0].key, number), part, keep_title=keep_title and number == 1)
            for number, part in enumerate(every, 1)
        ]

    def _candidates(self, ids: list[str], chat: Source) -> dict[str, list[_Stored]]:
        """For each ID, the conversation that has it, and then those of other files that lie within the chat's scope."""
        scope = scopes.named(chat.scope)
        params = {"brain": self.brain_id, "ids": ids, "user": chat.scope.user_id}
        pairs = self.connection.execute(SQL["lock_candidates"], params).fetchall()
        stored: dict[int, _Stored] = {}
        for source_id, key, its_scope, trusted, tools_from, fields in self.connection.execute(
            SQL["messages"], [list({source_id for _, source_id in pairs})]
        ):
            conversation = stored.setdefault(source_id, _Stored(key, its_scope))
            conversation.trusted &= trusted
            if tools_from is not None:
                whole = fields["text"].encode()
                fields |= {
                    "text": whole[:tools_from].decode().removesuffix("\n\n"),
                    "tool_text": whole[tools_from:].decode(),
                }
            conversation.messages.append(Message.model_validate(fields))
        found: dict[str, list[_Stored]] = defaultdict(list)
        for sent_id, source_id in pairs:
            if (each := stored.get(source_id)) and scopes.belongs_to(each.scope, self.pin):
                if each.key == sent_id:
                    found[sent_id].insert(0, each)
                elif scopes.belongs_to(each.scope, scope) and each.scope.keys().isdisjoint(chat.for_all):
                    found[sent_id].append(each)
        return found


def _as(chat: ExportedChat, key: str, messages: list[Message], *, keep_title: bool = False) -> Source:
    given = {name: getattr(chat, name) for name in chat.model_fields_set - ({"title"} if keep_title else set())}
    if chat.messages and chat.occurred_at == chat.messages[0].occurred_at:  # it is dated by its first message
        given["occurred_at"] = messages[0].occurred_at
    return ExportedChat.model_validate(given | {"id": key, "messages": messages})


def _time(message: Message) -> datetime:
    return message.occurred_at or _UNDATED


def _edited(message: Message) -> str:
    """The app's stamp of its last edit, by which an older export that is read later does not undo that."""
    return str(message.metadata.get("edited", ""))


def _last_said(messages: list[Message]) -> datetime:
    return max(map(_time, messages))


def _divide_joined(stored: list[_Stored], sent: list[Message]) -> None:
    """A stamp that an earlier reader did not know left its message as the tail of the one before. Cut that off."""
    said = {(message.occurred_at, message.text) for message in sent}
    for message in (message for part in stored for message in part.messages):
        if message.text and "\n" in message.text and (message.occurred_at, message.text) not in said:
            head = whatsapp.before_any_stamp(message.text)
            message.text = head if (message.occurred_at, head) in said else message.text


def _lacking(held: list[Message], sent: list[Message]) -> list[Message]:
    """The sent messages that are not held. WhatsApp gives no IDs, and its speakers change with the phone's contacts."""
    unmatched = Counter((message.occurred_at, message.text) for message in held)
    new = []
    for message in sent:
        unmatched[message.occurred_at, message.text] -= 1
        if unmatched[message.occurred_at, message.text] < 0:
            new.append(message)
    return new


def _change_of_zone(held: list[Message], sent: list[Message]) -> timedelta:
    """What to add to the sent times: WhatsApp writes all of them in the zone in which the phone is at that moment."""
    before, now = _said_once(held), _said_once(sent)
    shifts = Counter(before[text] - now[text] for text in before.keys() & now.keys())
    for shift, agreeing in shifts.most_common(1):
        if agreeing >= _AGREEING_MESSAGES and abs(shift) <= _WIDEST_ZONES and 2 * agreeing > shifts.total():
            return shift
    return timedelta()


def _said_once(messages: list[Message]) -> dict[str | None, datetime]:
    counts = Counter(message.text for message in messages)
    return {message.text: _time(message) for message in messages if counts[message.text] == 1}
