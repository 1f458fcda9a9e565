"""Describe a passage for the index: its terms, the names in it, and the text to embed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC

from recallq_shared.text import links, names
from recallq_shared.text.words import keywords, words
from recallq_workers.ingest.passages import Description, Passage
from recallq_workers.ranking import terms
from recallq_workers.ranking.corpus import Mention
from recallq_workers.ranking.terms import Standing

Relation = tuple[str, str, str]

MAX_LABEL_CHARS = 400
"""How much of a title or heading is read. It is repeated for each fragment under it."""

_TICKET = re.compile(r"[A-Z][A-Z0-9]{1,11}-\d{1,12}")
_FILE_NAME = re.compile(r"(?:^|[/\\])(([^/\\]+)\.[A-Za-z]\w{0,7})$")


def describe(passage: Passage, language: str) -> Description:
    """A pure function of the passage, so nothing here depends on what else a brain holds, or in what order it came."""
    title, heading = (passage.title or "")[:MAX_LABEL_CHARS], (passage.heading or "")[:MAX_LABEL_CHARS]
    ticket = passage.source if _is_ticket(passage) else ""
    context = (title, heading, ticket, passage.speaker or "", passage.labels, *passage.aliases)
    counted = Counter(words("\n".join((*context, passage.text)), language))
    index = {word: min(count, 255) for word, count in counted.items()}

    scanned = names.tokens(passage.text)
    found = names.names(passage.text, scanned)
    mentions: dict[str, Mention] = {}
    for key, label, standing in _subjects(passage, scanned, found):
        index[terms.SUBJECT + key] = max(standing, index.get(terms.SUBJECT + key, 0))
        if standing > Standing.SHORTENED:
            mentions.setdefault(key, Mention(terms.NAME + key, label[: names.MAX_LABEL_CHARS], "about"))
        if standing >= Standing.OPENING:
            index[terms.NAME + key] = terms.MARKED
    for name in (*found, *(names.names(title, names.tokens(title)) if passage.position == 0 else ())):
        mentions.setdefault(name.key, Mention(terms.NAME + name.key, name.label, "mentions"))
        index.update((terms.NAME + key, terms.MARKED) for key in (name.key, *names.shortenings(name.key)))
    if names.hides_names(passage.text):
        for pair in names.word_pairs(passage.text, scanned):
            index.setdefault(terms.NAME + pair.key, terms.GUESSED)

    pointers = list(dict.fromkeys((*_links(passage), *_recorded(passage.relations))))
    index.update((pointer.term, 1) for pointer in pointers)
    index.update((term, 1) for term in _circumstances(passage))
    return Description(
        terms={term: int(count) for term, count in index.items()},
        length=min(max(counted.total(), 1), 65_535),
        mentions=(*mentions.values(), *pointers),
        embedded_text=embedded_text(passage),
    )


def embedded_text(passage: Passage) -> str:
    said = f"{passage.speaker}: {passage.text}" if passage.speaker else passage.text
    return "\n".join([*(label[:MAX_LABEL_CHARS] for label in (passage.title, passage.heading) if label), said])


def _subjects(
    passage: Passage, scanned: Sequence[names.Token], found: Sequence[names.Name]
) -> Iterator[tuple[str, str, Standing]]:
    leads = passage.position == 0
    labelled = [(label, Standing.TITLE if leads else Standing.CONTINUED) for label in _titles(passage)]
    if passage.heading:
        labelled.append((names.unqualified(passage.heading.rpartition(" > ")[2]), Standing.HEADING))
    subjects = [(names.name_key(label), label, standing) for label, standing in labelled]
    if not passage.in_conversation:
        opening = Standing.OPENING if leads else Standing.HEADING
        subjects += [(name.key, name.label, opening) for name in names.subjects(passage.text, scanned, found)]
    for key, label, standing in subjects:
        if key:
            yield key, label, standing
            if standing >= Standing.OPENING:
                short = names.name_key(label.partition(",")[0])
                shorter = (*names.shortenings(key), short, names.familiar(short))
                yield from ((each, label, Standing.SHORTENED) for each in shorter if each)


def _titles(passage: Passage) -> Iterator[str]:
    if passage.title:
        yield names.unqualified(passage.title[:MAX_LABEL_CHARS])
    if passage.heading and not passage.title:
        yield names.unqualified(passage.heading.partition(" > ")[0])
    if file := _FILE_NAME.search(passage.source):
        yield from file.groups()
    if _is_ticket(passage):
        yield passage.source
    yield from passage.aliases


def _is_ticket(passage: Passage) -> bool:
    """An ID such as `OPS-4012` is how other texts, and questions, refer to the source."""
    return not passage.in_conversation and _TICKET.fullmatch(passage.source) is not None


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


def _circumstances(passage: Passage) -> Iterator[str]:
    yield terms.source_term(passage.source)
    for token in names.tokens(passage.speaker or "")[: names.KEY_WORDS]:
        yield terms.SPEAKER + names.key_of([token])
    if passage.occurred_at:
        day = passage.occurred_at.astimezone(UTC).date()
        yield from (terms.day_term(day), terms.month_term(day), terms.any_year_term(day))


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
