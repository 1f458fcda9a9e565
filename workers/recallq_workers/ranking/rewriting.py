"""Words as people type them: a misspelling, a missing space, or an acronym that the brain spells out.

Only what the caller may see can supply a reading, so a rewrite tells nothing of other people's text.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from recallq_shared.text import acronyms, misspellings, names
from recallq_shared.text.frequencies import KNOWN, zipf
from recallq_shared.text.stemming import fold
from recallq_shared.text.words import keywords, token_words
from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.bm25 import holding_all
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Correction, Question
from recallq_workers.ranking.query import ParsedQuery

Rewrites = dict[str, list[str]]

_LONGEST_ACRONYM = 7
_SELDOM_A_WORD = 3


def acronym_terms(question: Question) -> list[str]:
    """The terms that `spelled_out` needs among the query's postings."""
    return [terms.ACRONYM + letters for letters in _possible_acronyms(names.tokens(question.text))]


def _possible_acronyms(tokens: Sequence[names.Token]) -> dict[str, list[str]]:
    """Short words, and the initials of three or four words in a row, each with the words that gave it."""
    plain = [token.folded if token.words and token.folded.isalpha() else "" for token in tokens]
    plain = plain[: constants.MAX_QUERY_WORDS]
    runs = [plain[at : at + count] for count in (3, 4) for at in range(len(plain) - count + 1)]
    found = {"".join(word[0] for word in run): run for run in runs if all(run)}
    short = [word for word in plain if 1 < len(word) <= _LONGEST_ACRONYM]
    return found | {word[:-1]: [word] for word in short if word[-1] == "s"} | {word: [word] for word in short}


def spelled_out(corpus: Corpus, question: Question, query: ParsedQuery) -> Rewrites:
    """For an acronym in the query the words that it stands for, and the reverse, all as the index has them."""
    capitals = {token.folded for token in query.tokens if question.text[token.start : token.end][:2].isupper()}
    wanted: dict[str, tuple[list[str], list[int]]] = {}
    for letters, typed in _possible_acronyms(query.tokens).items():
        holders = query.postings[terms.ACRONYM + letters]
        if not len(holders.items) or len(wanted) == constants.MAX_REWRITTEN:
            continue
        defining = holders.items[holders.counts == terms.DEFINED]
        is_unknown = len(typed) == 1 and not _is_known(query, typed[0], question.language)
        # Many ordinary words are some name's initials, so those count only for a word that means nothing else here.
        if is_unknown and (typed[0] in capitals or (len(letters) > 2 and zipf(typed[0], question.language) < KNOWN)):
            wanted[letters] = typed, (defining if len(defining) else holders.items).tolist()
        elif len(defining) and (len(typed) > 1 or typed[0] in capitals or len(letters) <= _SELDOM_A_WORD):
            wanted[letters] = typed, defining.tolist()
    items = corpus.items({item for _, ids in wanted.values() for item in ids[: constants.REWRITE_WITNESSES]})
    found: Rewrites = {}
    for letters, (typed, ids) in wanted.items():
        counted = Counter(phrase for item in ids if item in items for phrase in _phrases(items[item], letters))
        if counted:
            long_form = keywords(min(counted, key=lambda phrase: (-counted[phrase], phrase)), question.language)
            stems = keywords(" ".join(typed), question.language)
            if len(typed) == 1 and min(map(len, long_form)) > 1:
                found[stems[0]] = long_form
            elif stems == long_form:
                found |= dict.fromkeys(stems, keywords(letters.upper(), question.language))
    return found


def _phrases(item: Item, letters: str) -> Iterator[str]:
    for mention in item.mentions:
        if mention.term == terms.ACRONYM + letters or (
            mention.term[0] == terms.NAME and acronyms.initials(mention.label) == letters
        ):
            yield mention.label


def corrections(corpus: Corpus, question: Question, query: ParsedQuery, explained: Rewrites) -> list[Correction]:
    """The misspelt words of the query, each with the spelling that the most items hold."""
    language = question.language
    unknown: dict[tuple[str, str], Mapping[tuple[str, ...], list[str]]] = {}
    for stem, token in _unknown_words(question, query).items():
        is_marked = token.capital and token is not query.tokens[0] and not question.text.isupper()
        readings = {} if stem in explained else misspellings.corrections(token.folded, language, capital=is_marked)
        if readings:
            unknown[stem, question.text[token.start : token.end]] = readings
        if len(unknown) == constants.MAX_REWRITTEN:
            break
    wanted = {stem for readings in unknown.values() for stems in readings for stem in stems}
    if not wanted or not (indexed := corpus.indexed(wanted)):
        return []
    postings = corpus.postings(indexed)
    holders = {
        stems: held
        for readings in unknown.values()
        for stems in readings
        if indexed.issuperset(stems) and len(held := holding_all([postings[stem] for stem in stems]))
    }
    witnesses = {stems: held[-constants.REWRITE_WITNESSES :].tolist() for stems, held in holders.items()}
    items = corpus.items({item for each in witnesses.values() for item in each})
    found = []
    for (stem, typed), readings in unknown.items():
        options = [
            Correction(typed, spelling, stem, list(stems), item)
            for stems in sorted(readings.keys() & holders.keys(), key=lambda stems: (-len(holders[stems]), stems))
            for spelling in sorted(readings[stems], key=lambda spelling: -zipf(spelling, language))
            for item in witnesses[stems]
            if item in items and _is_spelt_so(spelling, items[item], language)
        ]
        found += options[:1]
    return found


def _unknown_words(question: Question, query: ParsedQuery) -> dict[str, names.Token]:
    """Each plain word that nothing eligible holds, under its stem."""
    found = {}
    for token in query.tokens:
        word, stems = token.folded, token_words(token.folded, question.language)
        is_plain = token.words and word.isalpha() and len(stems) == 1 and stems[0] in query.words
        if is_plain and not _is_known(query, word, question.language):
            found[stems[0]] = token
    return found


def _is_spelt_so(spelling: str, item: Item, language: str) -> bool:
    """Nonsense can have a word's stem, so each word must be a known one, or stand in the item."""
    text = fold(f"{item.title or ''} {item.heading or ''} {item.speaker or ''} {item.text}")
    return all(zipf(word, language) >= KNOWN or word in text for word in spelling.split())


def _is_known(query: ParsedQuery, word: str, language: str) -> bool:
    return not all(stem in query.postings and query.postings[stem].is_empty() for stem in token_words(word, language))
