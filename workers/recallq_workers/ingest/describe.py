"""Describe a passage for the index: its terms, the names in it, and the text to embed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta

from recallq_shared.text import acronyms, dates, links, messages, names
from recallq_shared.text.frequencies import WordKind, kind_of
from recallq_shared.text.words import keywords, words
from recallq_workers.ingest.passages import Description, Passage
from recallq_workers.ranking import terms
from recallq_workers.ranking.corpus import Mention
from recallq_workers.ranking.terms import Aboutness

Relation = tuple[str, str, str]

MAX_LABEL_CHARS = 400
"""How much of a title or heading is read. It is repeated for each fragment under it."""
MAX_TOLD_PERIODS = 6

_TICKET = re.compile(r"[A-Z][A-Z0-9]{1,11}-\d{1,12}")
_PATH_WORD = re.compile(r"[^\W\d_]{3,}")
_FILE_NAME = re.compile(r"(?:^|[/\\])(([^/\\]+)\.[A-Za-z]\w{0,7})$")


def describe(passage: Passage, language: str) -> Description:
    """A pure function of the passage, so nothing here depends on what else a brain holds, or in what order it came."""
    title, heading = (passage.title or "")[:MAX_LABEL_CHARS], (passage.heading or "")[:MAX_LABEL_CHARS]
    ticket = passage.source if _is_ticket(passage) else ""
    context = (title, heading, ticket, passage.speaker or "", passage.labels, _path_words(passage), *passage.aliases)
    counted = Counter(words("\n".join((*context, passage.text)), language))
    index = {word: min(count, 255) for word, count in counted.items()}

    named, mentions = _names(passage, language)
    index.update(named)

    pointers = list(dict.fromkeys((*_links(passage), *_recorded(passage.relations))))
    index.update((each.term, terms.LINKED if each.role == "links_to" else terms.RECORDED) for each in pointers)
    index.update((term, terms.INITIALS) for term in _initials(mentions))
    spelled_out = list(dict.fromkeys(_acronyms(f"{title}\n{heading}\n{passage.text}")))
    index.update((each.term, terms.DEFINED) for each in spelled_out)
    index.update((term, 1) for term in _circumstances(passage, language))
    return Description(
        terms={term: int(count) for term, count in index.items()},
        length=min(max(counted.total(), 1), 65_535),
        mentions=(*mentions, *pointers, *spelled_out),
        embedded_text=embedded_text(passage),
    )


def embedded_text(passage: Passage) -> str:
    said = f"{passage.speaker}: {passage.text}" if passage.speaker else passage.text
    return "\n".join([*(label[:MAX_LABEL_CHARS] for label in (passage.title, passage.heading) if label), said])


def _names(passage: Passage, language: str) -> tuple[dict[str, int], list[Mention]]:
    """The index terms of the passage's names, and a mention of each. `knowledge/naming.py` explains the roles."""
    index: dict[str, int] = {}
    mentions: dict[str, Mention] = {}

    def mention(key: str, label: str, role: str) -> None:
        mentions.setdefault(key, Mention(terms.NAME + key, label[: names.MAX_LABEL_CHARS], role))

    def unusual(keys: Iterable[str]) -> list[str]:
        return [key for key in keys if not names.is_ordinary(names.tokens(key), language)]

    scanned, title = names.tokens(passage.text), (passage.title or "")[:MAX_LABEL_CHARS]
    found, openers = names.names_and_openers(passage.text, scanned, language)
    written = {name.key: name.label for name in found}
    for key, label, aboutness, role in _subjects(passage, scanned, found, language):
        index[terms.SUBJECT + key] = max(aboutness, index.get(terms.SUBJECT + key, 0))
        if role != "about" and key in written:
            label, role = written[key], "about"
        mention(key, label, role)
        if aboutness >= Aboutness.OPENING:
            index[terms.NAME + key] = terms.MARKED
            forms = names.short_forms(label) if role == "about" else []
            # Titles share ordinary words by habit: `Heron Meeting Notes` is not known as `Meeting Notes`.
            for shorter in unusual(forms) if aboutness == Aboutness.TITLE else forms:
                index.setdefault(terms.SUBJECT + shorter, Aboutness.SHORTENED)
    for name in (*found, *(names.names(title, names.tokens(title), language) if passage.position == 0 else ())):
        mention(name.key, name.label, "mentions")
        index.update((terms.NAME + key, terms.MARKED) for key in (name.key, *unusual(names.shortenings(name.key))))
    likely, possible = names.guesses(passage.text, scanned, language) if names.hides_names(passage.text) else ([], [])
    for role, unmarked in (("guessed", likely), ("opens", openers)):
        for name in unmarked:
            mention(name.key, name.label, role)
    for name in (*likely, *openers, *possible):
        index.setdefault(terms.NAME + name.key, terms.GUESSED)
    return index, list(mentions.values())


def _subjects(
    passage: Passage, scanned: Sequence[names.Token], found: Sequence[names.Name], language: str
) -> Iterator[tuple[str, str, Aboutness, str]]:
    """What the passage is about: each name's key and label, why it counts, and the role of its mention."""
    leads = passage.position == 0
    whole = Aboutness.TITLE if leads else Aboutness.CONTINUED
    trail = [names.unqualified(heading) for heading in passage.heading.split(" > ")] if passage.heading else []
    titles = [names.unqualified(passage.title[:MAX_LABEL_CHARS])] if passage.title else trail[:1]
    labelled = [(label, whole, _title_role(label, language)) for label in titles]
    if file := _FILE_NAME.search(passage.source):
        labelled += [(label, whole, "topic") for label in file.groups()]
    labelled += [(label, whole, "about") for label in (*[passage.source] * _is_ticket(passage), *passage.aliases)]
    labelled += [(label, Aboutness.HEADING, _heading_role(label, language)) for label in trail[-1:]]
    if not passage.in_conversation:
        opening = Aboutness.OPENING if leads else Aboutness.HEADING
        subjects = names.subjects(passage.text, scanned, found, language)
        labelled += [(name.label, opening, _title_role(name.label, language)) for name in subjects]
    for label, aboutness, role in sorted(labelled, key=lambda subject: subject[2] != "about"):
        if key := names.name_key(label):
            yield key, label, aboutness, role


def _title_role(title: str, language: str) -> str:
    """Many sources are called `Meeting notes`, and have nothing else in common."""
    return "topic" if names.is_ordinary(names.tokens(title), language) else "about"


def _heading_role(heading: str, language: str) -> str:
    """A `section`, such as `Summary`, links to nothing. One rare word may be a name or not: `Kestrel`, `Changelog`."""
    if _title_role(heading, language) == "topic":
        return "section"
    key = names.name_key(heading)
    return "topic" if heading.isalpha() and heading.istitle() and kind_of(key, language) is WordKind.RARE else "about"


def _path_words(passage: Passage) -> str:
    """The folders and the name of a file say what it is about, and its text seldom repeats them."""
    if passage.in_conversation or not _FILE_NAME.search(passage.source):
        return ""
    return " ".join(dict.fromkeys(_PATH_WORD.findall(passage.source.rpartition(".")[0][-MAX_LABEL_CHARS:])))


def _is_ticket(passage: Passage) -> bool:
    """An ID such as `OPS-4012` is how other texts, and questions, refer to the source."""
    return not passage.in_conversation and _TICKET.fullmatch(passage.source) is not None


def _initials(named: Iterable[Mention]) -> Iterator[str]:
    """Of the names with three words or more. Two letters would fit too many."""
    for mention in named:
        if mention.term.count(" ") > 1 and mention.role in ("about", "mentions", "topic") and "," not in mention.label:
            yield terms.ACRONYM + acronyms.initials(mention.label)


def _acronyms(text: str) -> Iterator[Mention]:
    for letters, phrase in acronyms.definitions(text):
        yield Mention(terms.ACRONYM + letters, phrase[: names.MAX_LABEL_CHARS], "spells_out")


def _links(passage: Passage) -> Iterator[Mention]:
    for written, address in links.markdown_links(passage.text, passage.source):
        label = written[-names.MAX_LABEL_CHARS :]
        yield Mention(terms.POINTS_AT + address, label, "links_to", other=terms.SOURCE + address)
    for page in links.wiki_links(passage.text):
        label, key, address = f"[[{page[: names.MAX_LABEL_CHARS]}]]", names.name_key(page), links.address(page)
        yield Mention(terms.POINTS_AT + address, label, "links_to", other=terms.SOURCE + address)
        if key:
            yield Mention(terms.POINTS_AT + key, label, "links_to", other=terms.SUBJECT + key)


def _recorded(relations: Sequence[Relation]) -> Iterator[Mention]:
    """Either end of a relation may be a name, or a source's ID."""
    for subject, relation, target in relations:
        label = " ".join(part[: names.MAX_LABEL_CHARS] for part in (subject, relation, target))
        for role, mark, end in (("subject", terms.POINTS_FROM, subject), ("object", terms.POINTS_AT, target)):
            address = links.address(end)
            yield Mention(mark + address, label, role, relation, terms.SOURCE + address)
            if key := names.name_key(end):
                yield Mention(mark + key, label, role, relation, terms.SUBJECT + key)
                yield Mention(mark + key, label, role, relation, terms.NAME + key)


def _circumstances(passage: Passage, language: str) -> Iterator[str]:
    yield terms.source_term(passage.source)
    for token in names.tokens(passage.speaker or "")[: names.KEY_WORDS]:
        yield terms.SPEAKER + names.key_of([token])
    if passage.occurred_at:
        day = passage.occurred_at.astimezone(UTC).date()
        yield from (terms.day_term(day), terms.month_term(day), terms.any_year_term(day))
        if passage.role not in terms.ROLES:
            yield from map(terms.told, _told_dates(passage.text, passage.occurred_at.astimezone(UTC), language))
    if passage.role in terms.ROLES:
        yield terms.ROLES[passage.role]
    elif passage.in_conversation and messages.only_asks(passage.text):
        yield terms.ONLY_ASKS


def _told_dates(text: str, said: datetime, language: str) -> Iterator[str]:
    for period in dates.told_periods(text, said, language)[:MAX_TOLD_PERIODS]:
        length = (period.end - period.start).days
        for day in (period.start + timedelta(offset) for offset in range(length if length <= 7 else 1)):
            yield from (terms.month_term(day), terms.any_year_term(day))
            if length <= 7:
                yield terms.day_term(day)


def place_relations(texts: Sequence[str], relations: Sequence[Relation]) -> list[tuple[Relation, ...]]:
    """For each fragment of a source, the relations that it is evidence for.

    A relation goes to the first fragment that names both its ends, else its object, else its subject, else to the
    source's first fragment.
    """
    placed: list[list[Relation]] = [[] for _ in texts]
    if texts and relations:
        ends = {end: keywords(end, "none") for subject, _, target in relations for end in (subject, target)}
        wanted = {word for parts in ends.values() for word in parts}
        holders: defaultdict[str, set[int]] = defaultdict(set)
        for position, text in enumerate(texts):
            for word in wanted.intersection(words(text, "none")):
                holders[word].add(position)
        naming = {end: set.intersection(*(holders[word] for word in parts or [""])) for end, parts in ends.items()}
        for relation in dict.fromkeys(relations):
            subjects, targets = naming[relation[0]], naming[relation[2]]
            placed[min(subjects & targets or targets or subjects, default=0)].append(relation)
    return [tuple(each) for each in placed]
