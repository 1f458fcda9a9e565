"""A snapshot's graph, derived from its files: the edges between its facts, and the names that lead to them."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from recallq.wire.code import CodeFile, Symbol, fact_id
from recallq_shared.code.accept import unpacked
from recallq_shared.code.erase import ERASED
from recallq_shared.problems import ProblemError
from recallq_shared.storage.changes import Change, changing
from recallq_shared.storage.database import Connection, named_queries, one
from recallq_shared.text import ANALYSER_VERSION, links, names
from recallq_workers.ingest.code_items import short_name
from recallq_workers.ranking.channels.code.edges import POSSIBLE_CALL

SQL = named_queries(__file__)
FILES_AT_ONCE = 200

EdgeRow = tuple[int, int, int, int | None, str, str | None]
NameRow = tuple[int, bool, str]


@dataclass(slots=True)
class _Pieces:
    """A fact's items."""

    first: int
    lines: list[int] = field(default_factory=list)
    """The first line of each item."""

    def holding(self, line: int) -> int:
        return self.first + max(bisect_right(self.lines, line) - 1, 0)


@dataclass(slots=True)
class _Rows:
    edges: list[EdgeRow] = field(default_factory=list)
    names: list[NameRow] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)


@contextmanager
def swapping_graph(connection: Connection, brain_id: int, snapshot_id: int) -> Iterator[Change]:
    """Writes a new generation beside the old one. It serves, and the old one is gone, when the change commits."""
    with connection.transaction():
        connection.execute(SQL["one_at_a_time"], [snapshot_id])
        generation: int = one(connection.execute(SQL["next_generation"], {"snapshot": snapshot_id}))[0]
        programs: list[str] = []
        for rows in _derive(connection, snapshot_id):
            programs += rows.programs
            for query, batch in (("add_edges", rows.edges), ("add_names", rows.names)):
                with connection.cursor() as cursor, cursor.copy(SQL[query]) as copy:
                    for row in batch:
                        copy.write_row((snapshot_id, generation, *row))
        with changing(connection, brain_id) as change:
            params = {"snapshot": snapshot_id, "generation": generation, "analyser": ANALYSER_VERSION}
            if not connection.execute(SQL["swap"], params | {"programs": programs}).rowcount:
                raise ERASED
            yield change


def build_graph(connection: Connection, brain_id: int, snapshot_id: int) -> None:
    with swapping_graph(connection, brain_id, snapshot_id):
        pass


def verify_graph(connection: Connection, snapshot_id: int) -> None:
    """Derive a snapshot's graph again, and mark it damaged if the stored one differs, as it may if an older analyser
    made its names.
    """
    with connection.transaction():
        connection.execute(SQL["one_at_a_time"], [snapshot_id])
        edges = named = 0
        try:
            for rows in _derive(connection, snapshot_id):
                edges += sum(map(hash, rows.edges))
                named += sum(map(hash, rows.names))
        except ProblemError:
            edges = named = -1
        with connection.cursor() as cursor:
            edges -= sum(map(hash, cursor.stream(SQL["edges"], [snapshot_id], size=1000)))
            named -= sum(map(hash, cursor.stream(SQL["names"], [snapshot_id], size=1000)))
        verdict = {"snapshot": snapshot_id, "edges": edges != 0, "names": named != 0, "analyser": ANALYSER_VERSION}
        connection.execute(SQL["verified"], verdict)


def _derive(connection: Connection, snapshot_id: int) -> Iterator[_Rows]:
    if (snapshot := connection.execute(SQL["snapshot"], [snapshot_id]).fetchone()) is None:
        raise ERASED
    repository, files = snapshot
    facts: dict[tuple[str, str | None], _Pieces] = {}
    for item, source, symbol, line in connection.execute(SQL["items"], [snapshot_id]):
        facts.setdefault((source.partition(":")[2], symbol), _Pieces(item)).lines.append(line)
    for first in range(0, files, FILES_AT_ONCE):
        rows = _Rows()
        for (body,) in connection.execute(SQL["files"], [snapshot_id, first, FILES_AT_ONCE], binary=True):
            try:
                _add(rows, repository, unpacked(body), facts)
            except KeyError:
                detail = f"A snapshot of {repository} has lost some of its items. Erase it, and publish it again."
                raise ProblemError(409, "snapshot_damaged", detail) from None
        yield rows


def _add(rows: _Rows, repository: str, file: CodeFile, facts: dict[tuple[str, str | None], _Pieces]) -> None:
    if file.symbols or file.relations:
        rows.programs.append(fact_id(repository, file.path))
    holders: list[tuple[str | None, CodeFile | Symbol]] = [(None, file), *((s.name, s) for s in file.symbols)]
    for symbol, holder in holders:
        own = facts[file.path, symbol]
        rows.names += [(own.first, True, name) for name in set(holder.provides)]
        rows.names += [(own.first, False, key) for key in prose_keys(repository, file.path, symbol)]
        for edge in holder.relations:
            target = facts[edge.path, edge.symbol].first if edge.path else None
            # A member's line belongs to the member's item, so no item of the class or file around it contains that
            # line.
            via = own.first if edge.relation in ("declares", "has_method") else own.holding(edge.line)
            relation = POSSIBLE_CALL if edge.possible else edge.relation
            rows.edges.append((own.first, via, edge.line, target, relation, edge.external))


def prose_keys(repository: str, path: str, symbol: str | None) -> set[str]:
    """The keys of the names and links by which a document may point at a fact."""
    file = PurePosixPath(path)
    module = [*file.parent.parts[-3:], *([] if file.stem in ("__init__", "index") else [file.stem])]
    keys = {links.address(fact_id(repository, path, symbol))}
    if symbol is None:
        written = ["/".join(file.parts[at:]) for at in range(len(file.parts))]
        written += [".".join(module[at:]) for at in range(len(module) - 1)]
        # A name without an extension, such as LICENSE, is an ordinary word too.
        return {*keys, links.address(path), *(names.name_key(name) for name in written if "." in name or "/" in name)}
    whole, short = symbol.partition("~")[0], short_name(symbol)
    written = [whole, *(".".join([*module[at:], whole]) for at in range(len(module))), f"{repository}.{whole}"]
    keys.update(map(names.name_key, written))
    if any(token.identifier for token in names.tokens(short)) or short[1:] != short[1:].lower():
        keys.add(names.name_key(short))
    return keys - {""}
