"""Leads for a second round: the rare names in the hits that the question lacks."""

from collections.abc import Sequence

from recallq_shared.text import names
from recallq_shared.text.words import is_unspaced
from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.channels.knowledge.naming import WRITTEN, namings
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.query import ParsedQuery


def leads(corpus: Corpus, question: Question, items: Sequence[Item]) -> list[str]:
    """Names that are worth a follow-up, best first. Each is quoted from `items`, which the caller has been shown."""
    asked = {word for token in names.tokens(question.text) for word in token.words}
    found: dict[str, tuple[str, int]] = {}
    for rank, item in enumerate(items[: constants.LEAD_ITEMS]):
        for key, label, role, _ in namings(item):
            is_name = role in WRITTEN or (role == "guessed" and not is_unspaced(key))
            if is_name and not asked.issuperset(key.split(" ")) and label.split()[0] in item.text and "," not in label:
                found.setdefault(key, (label, rank))
    query = ParsedQuery(corpus, question, also=[terms.NAME + key for key in found])

    def promise(key: str) -> float:
        frequency = query.postings[terms.NAME + key].frequency
        # A name that nothing else holds is rare, and leads nowhere.
        reach = 1.0 if frequency > 1 else constants.LONE_LEAD
        return (
            query.idf_of(frequency) * reach * (1.0 if " " in key else constants.ONE_WORD_LEAD) / (1 + found[key][1] / 2)
        )

    chosen: list[str] = []
    for key in sorted(found, key=lambda key: (-promise(key), -len(key), key)):
        if len(chosen) < constants.MAX_LEADS and not any(
            f" {key} " in f" {other} " or f" {other} " in f" {key} " for other in chosen
        ):
            chosen.append(key)
    return [found[key][0] for key in chosen]
