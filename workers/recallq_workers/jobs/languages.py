"""Following a brain's languages. Each time that it has grown by a tenth, a sample of its text is identified.

The sample decides the `language` and the `embedding` of a brain whose admin has not chosen them.
"""

from collections.abc import Sequence
from contextlib import suppress

from recallq_shared.jobs import durable
from recallq_shared.models import DEFAULT_MODEL, ENGLISH, MULTILINGUAL, MULTILINGUAL_FROM, Local, listed_models
from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings
from recallq_shared.storage.brains import BrainState, read_brain_state
from recallq_shared.storage.changes import NEVER
from recallq_shared.storage.database import Connection, named_queries
from recallq_shared.storage.languages import choose_language
from recallq_shared.storage.spaces import choose_model
from recallq_shared.text import ANALYSER_VERSION, DEFAULT_LANGUAGE
from recallq_shared.text.identification import bytes_by_language
from recallq_shared.text.languages import CODES

SQL = named_queries(__file__)
BRAINS_AT_ONCE = 20
SAMPLE_ITEMS, SAMPLE_CHARS = 400, 600
LEAST_BYTES = 500
LEAST_SHARE, KEPT_SHARE = 0.04, 0.01
"""Of the sample, for a language to count, and to go on counting. A change of `language` costs a rebuild."""


def follow_languages(connection: Connection) -> None:
    for (brain_id,) in connection.execute(SQL["due"], [ANALYSER_VERSION, BRAINS_AT_ONCE]).fetchall():
        with suppress(ProblemError):  # It has been erased meanwhile.
            _survey(connection, read_brain_state(connection, brain_id))


def _survey(connection: Connection, brain: BrainState) -> None:
    is_wanted = settings().detect_languages and not {"language", "embedding"} <= set(brain.chosen)
    shares = language_shares(_sample(connection, brain), brain.language) if is_wanted else {}
    with connection.transaction():
        surveyed = {"brain": brain.id, "next": brain.last_item + 1 + brain.last_item // 10}
        if connection.execute(SQL["lock_and_put_off"], surveyed).rowcount and is_wanted:
            _follow(connection, read_brain_state(connection, brain.id), shares)
    if shares.keys() - {DEFAULT_LANGUAGE}:
        durable.wake(2)


def language_shares(texts: Sequence[str], present: str = DEFAULT_LANGUAGE) -> dict[str, float]:
    """The share of the texts' bytes that is in each language, less those languages of which there is too little."""
    total = sum(len(text.encode()) for text in texts)

    def least(name: str) -> int:
        return max(LEAST_BYTES, int(total * (KEPT_SHARE if name in present.split("+") else LEAST_SHARE)))

    counts = bytes_by_language(texts, least("") if present == DEFAULT_LANGUAGE else 0)
    return {name: size / total for name, size in counts.items() if size >= least(name)}


def language_for(shares: dict[str, float]) -> str:
    """English comes last, because a word that no frequency list has goes to the first, and English's is the fullest."""
    names = sorted(shares.keys() & CODES.keys(), key=lambda name: (name == DEFAULT_LANGUAGE, name))
    return "+".join(names) or DEFAULT_LANGUAGE


def _sample(connection: Connection, brain: BrainState) -> list[str]:
    asked = {"brain": brain.id, "last": brain.last_item, "stride": brain.last_item // SAMPLE_ITEMS + 1}
    return [text for (text,) in connection.execute(SQL["sample"], asked | {"chars": SAMPLE_CHARS, "never": NEVER})]


def _follow(connection: Connection, brain: BrainState, shares: dict[str, float]) -> None:
    if "language" not in brain.chosen:
        choose_language(connection, brain, language_for(shares))
    # An operator's own default stands too, and no text goes to a service that nobody chose for it.
    may_move = listed_models()[DEFAULT_MODEL] == ENGLISH and isinstance(listed_models()[MULTILINGUAL.name], Local)
    foreign = sum(share for name, share in shares.items() if name != DEFAULT_LANGUAGE)
    if may_move and "embedding" not in brain.chosen and foreign >= MULTILINGUAL_FROM:
        choose_model(connection, brain, MULTILINGUAL.name)
