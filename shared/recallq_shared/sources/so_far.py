"""Finding what is new in a conversation so far, whose messages need have no IDs."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import count

from recallq.wire.sources import Append
from recallq_shared.erasure.log import digests_of
from recallq_shared.sources.accept import Writer, lock_for_append
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
COMPARED = 200
"""How many of the last stored messages are looked for among those sent."""
_MESSAGES_A_TURN = 2


def only_new(connection: Connection, brain: BrainState, writer: Writer, key: str, append: Append) -> Append:
    """The append without what is stored already. The conversation stays locked, so a retry cannot overtake it.

    A message with no ID gets one that is made from its words. By that it is known after an edit, and kept out after an
    erasure, although the caller goes on sending it.
    """
    current, _ = lock_for_append(connection, brain, writer, key, append)
    digests, total = digests_of(connection, brain.id), current.latest.messages if current.latest else 0

    def digest(speaker: str | None, text: str) -> str:
        return digests.of("turn", key, speaker, text)[:12]

    sent = [(message.id, digest(message.speaker, message.whole_text)) for message in append.messages]
    named = {"source": current.id, "base": current.latest.base if current.latest else 0}
    stored: dict[int, Hashable] = {}
    among_sent = set(sent)
    for position, id, speaker, text in connection.execute(SQL["last"], named | {"first": total - COMPARED}):
        words = digest(speaker, text)
        forms = ((id, words), (None, words), (None, id.partition("-")[0]))
        stored[position] = next((form for form in forms if form in among_sent), position)
    known = count_known([stored.get(at) for at in range(max(total - COMPARED, 0), total)], sent, total)
    prefixes = list({words for id, words in sent[known:] if id is None})
    taken = {id for (id,) in connection.execute(SQL["ids"], named | {"prefixes": prefixes})}
    numbers = {words: count(1) for words in prefixes}
    new = [
        message.model_copy(update={"id": id or next(i for n in numbers[words] if (i := f"{words}-{n}") not in taken)})
        for message, (id, words) in zip(append.messages[known:], sent[known:], strict=True)
    ]
    return append.model_copy(update={"messages": new})


def count_known(stored: Sequence[Hashable | None], sent: Sequence[Hashable], total: int) -> int:
    """How many of `sent` come before what is new. `stored` is the end of `total` messages, with None for one erased."""
    run, end = _overlap([each for each in stored if each is not None], sent, total)
    matched, last = _loose_match(stored, sent)
    # A short overlap may be chance, but so may a better match of one turn, such as a second "yes" and "Done."
    return end if run and matched <= run + _MESSAGES_A_TURN else last


def _overlap(stored: list[Hashable], sent: Sequence[Hashable], total: int) -> tuple[int, int]:
    """The length and the end of the longest run of `sent` that ends `stored`, and begins one of the two."""
    runs = [
        (length, end)
        for end in range(1, len(sent) + 1)
        if (length := min(end, len(stored))) and sent[end - 1] == stored[-1]
        if list(sent[end - length : end]) == stored[-length:]
    ]
    return max(runs, key=lambda run: (run[0], -abs(run[1] - total)), default=(0, 0))


def _loose_match(stored: Sequence[Hashable | None], sent: Sequence[Hashable]) -> tuple[int, int]:
    """How many messages match, and where the last does, in a history that was branched, summarised or partly erased."""
    skipped = max(len(sent) - COMPARED, 0)
    matched = end = 0
    for at, start, size in SequenceMatcher(None, stored, sent[skipped:], autojunk=False).get_matching_blocks()[:-1]:
        start += skipped
        # One message by itself may be a text that was said again, unless it also stands where it would be expected.
        is_expected = at + 1 == len(stored) and (start + 1 < len(sent) or (at > 0 and stored[at - 1] is None))
        opens_both = at == start == 0 and len(sent) > 1
        if size > 1 or is_expected or opens_both or (matched and start == end):
            matched, end = matched + size, start + size
    return matched, end
