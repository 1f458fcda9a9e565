"""Compares the Python call edges with jedi's: `python bench/calls.py FOLDER... [--sample N]`. Needs `pip install jedi`.

Precision is over a sample of the extractor's `calls` and `instantiates` edges: does jedi, asked at that line, name the
same definition? Edges on which jedi has no opinion are counted apart. Recall is over a sample of all call sites:
of those where jedi names just one symbol of the folder, how many have that edge?
"""

import argparse
import ast
import random
import sysconfig
import time
from collections import Counter
from pathlib import Path

import jedi

from recallq.code.snapshot import take_snapshot
from recallq.wire.code import CodeFile, Symbol

Fact = tuple[str, str | None]


class Comparison:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        started = time.process_time()
        snapshot = take_snapshot(folder, folder.name, working_tree=True)
        self.seconds, self.coverage = time.process_time() - started, snapshot.coverage
        self.files = {file.path: file for file in snapshot.files if file.path.endswith(".py")}
        root = folder.parent if (folder / "__init__.py").exists() else folder
        # Without site-packages, where jedi would prefer an installed copy of the folder, or stubs for it.
        self.project = jedi.Project(root, sys_path=[str(root), sysconfig.get_path("stdlib")])
        self.sites: dict[tuple[str, int], list[int]] = {}
        for file in self.files.values():
            for node in ast.walk(ast.parse(file.text)):
                called = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
                for name in (name for name in called if isinstance(name, ast.Name | ast.Attribute)):
                    self.sites.setdefault((file.path, name.end_lineno), []).append(name.end_col_offset - 1)
        self.edges = {
            ((file.path, getattr(holder, "name", None)), (relation.path, relation.symbol)): relation.line
            for file in self.files.values()
            for holder in (file, *file.symbols)
            for relation in holder.relations
            if relation.relation in {"calls", "instantiates"} and relation.path and not relation.possible
        }

    def opinion(self, path: str, line: int, column: int) -> set[Fact | None]:
        """What jedi says is called there. None stands for anything that is not a symbol of the folder."""
        text = self.files[path].text
        column = len(text.split("\n")[line - 1].encode()[:column].decode(errors="ignore"))
        script = jedi.Script(text, path=self.folder / path, project=self.project)
        try:
            # `goto` sees a decorated function as written; `infer` sees through variables.
            names = [name for name in script.goto(line, column, follow_imports=True) if self._is_definition(name)]
            names = names or [name for name in script.infer(line, column) if self._is_definition(name)]
        except Exception:  # jedi fails in many ways on real code, and then has no opinion.
            return set()
        return {self._fact(name) for name in names}

    def precision(self, sample: int, verbose: bool) -> Counter[str]:
        counts: Counter[str] = Counter()
        for (start, end), line in _sample(self.edges.items(), sample):
            opinions = [self.opinion(start[0], line, column) for column in self.sites.get((start[0], line), ())]
            if any(end in opinion for opinion in opinions):
                counts["agree"] += 1
            elif not opinions or not all(opinions):
                counts["no opinion"] += 1
            else:
                counts["differ"] += 1
                if verbose:
                    print(f"  differ: {start[0]}:{line} -> {end}; jedi: {opinions}")
        return counts

    def recall(self, sample: int, verbose: bool) -> Counter[str]:
        counts: Counter[str] = Counter()
        sites = [(path, line, column) for (path, line), columns in self.sites.items() for column in columns]
        for path, line, column in _sample(sites, sample):
            opinion = self.opinion(path, line, column)
            owner = _innermost(self.files[path], line)
            start = (path, owner and owner.name)
            if len(opinion) == 1 and (end := opinion.pop()) and end != start:
                found = (start, end) in self.edges
                counts["found" if found else "missed"] += 1
                if verbose and not found:
                    print(f"  missed: {path}:{line} -> {end}")
        return counts

    @staticmethod
    def _is_definition(name: jedi.api.classes.Name) -> bool:
        return name.type in {"function", "class"}

    def _fact(self, name: jedi.api.classes.Name) -> Fact | None:
        if not (name.module_path and name.line and name.module_path.is_relative_to(self.folder)):
            return None
        file = self.files.get(name.module_path.relative_to(self.folder).as_posix())
        symbol = file and _innermost(file, name.line)
        is_it = symbol and symbol.name.rpartition(".")[2].partition("~")[0] == name.name
        return (file.path, symbol.name) if is_it else None


def _innermost(file: CodeFile, line: int) -> Symbol | None:
    around = [s for s in file.symbols if s.kind != "route" and s.lines[0] <= line <= s.lines[1]]
    return max(around, key=lambda symbol: symbol.lines[0], default=None)


def _sample(population, size: int) -> list:
    population = list(population)
    return random.Random(0).sample(population, min(size, len(population)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--verbose", action="store_true", help="list the disagreements")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        comparison = Comparison(folder.resolve())
        print(f"{folder.name}: {len(comparison.edges):,} call edges, extracted in {comparison.seconds:.1f} s of CPU")
        edges = comparison.precision(arguments.sample, arguments.verbose)
        print(f"  precision {edges['agree'] / max(1, edges['agree'] + edges['differ']):.3f}", dict(edges))
        sites = comparison.recall(2 * arguments.sample, arguments.verbose)
        print(f"  recall {sites['found'] / max(1, sites.total()):.3f}", dict(sites))


if __name__ == "__main__":
    main()
