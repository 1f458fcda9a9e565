"""Calls through `with` and to overriding methods, and the uses of constants."""

import pytest
from pydantic import ValidationError

from recallq.code.overrides import MAX_OVERRIDES
from recallq.wire.code import CodeRelation
from tests.unit.code.test_extraction import edges, extracted, provided


def calls(files, caller, possible=False):
    [symbol] = [symbol for file in extracted(files).files for symbol in file.symbols if symbol.name == caller]
    return {r.symbol for r in symbol.relations if r.relation == "calls" and r.possible == possible}


@pytest.mark.parametrize(
    "enter",
    [
        "(self): return self",
        "(self) -> Self: ...",
        "(self) -> 'typing.Self': ...",
        "(self: T) -> T: ...",
        "(self) -> 'Base': return self",
    ],
)
@pytest.mark.parametrize(("prefix", "a"), [("", ""), ("async ", "a")])
def test_with_gives_the_object_itself_even_of_a_subclass(enter, prefix, a):
    text = f"""
        class Base:
            {prefix}def __{a}enter__{enter}
            {prefix}def __{a}exit__(self, *error): ...
        class Client(Base):
            def send(self): ...
        {prefix}def get():
            {prefix}with Client() as client:
                client.send()
        """
    assert calls({"a.py": text}, "get") == {f"Base.__{a}enter__", f"Base.__{a}exit__", "Client.send"}


def test_with_gives_what_enter_returns_or_a_context_manager_yields():
    text = """
        class Cursor:
            def run(self): ...
            def fetch(self): ...
            def close(self): ...
        class Pool:
            def __enter__(self) -> Cursor: ...
            def run(self): ...
        @contextlib.contextmanager
        def declared() -> Iterator[Cursor]:
            yield unknown()
        @asynccontextmanager
        async def inferred():
            yield Cursor()
        async def main():
            with (Pool() as a, declared() as b):
                a.run(), b.fetch()
            async with inferred() as c:
                c.close()
        """
    reached = {"Pool.__enter__", "declared", "inferred", "Cursor.run", "Cursor.fetch", "Cursor.close"}
    assert calls({"a.py": text}, "main") == reached


def test_a_method_that_returns_its_own_object_keeps_the_subclass():
    python = """
        class Query:
            @classmethod
            def new(cls) -> Self: ...
        class Search(Query):
            def rank(self): ...
        def main(): Search.new().rank()
        """
    script = """
        class Query { where(): this {} limit() { return this; } }
        class Search extends Query { rank() {} }
        function main() { new Search().where().limit().rank(); }
        """
    assert calls({"a.py": python}, "main") == {"Query.new", "Search.rank"}
    assert calls({"a.ts": script}, "main") == {"Query.where", "Query.limit", "Search.rank"}


def test_a_call_may_reach_the_overrides_below_the_declared_type_and_no_others():
    text = """
        class Base:
            def send(self): ...
        class Http(Base):
            def send(self): super().send()
        class Secure(Http):
            def send(self): ...
        class Mock(Base):
            def send(self): ...
        def any_kind(transport: Base): transport.send()
        def http_only(transport: Http): transport.send()
        def made_here(): Base().send()
        def both(one: Base, other: Mock): one.send(), other.send()
        """
    files = {"a.py": text}
    assert calls(files, "any_kind") == {"Base.send"}
    assert calls(files, "any_kind", possible=True) == {"Http.send", "Secure.send", "Mock.send"}
    assert calls(files, "http_only", possible=True) == {"Secure.send"}
    assert calls(files, "both", possible=True) == {"Http.send", "Secure.send"}
    assert calls(files, "made_here", possible=True) == calls(files, "Http.send", possible=True) == set()


def test_a_call_of_an_interface_may_reach_what_implements_it():
    script = "interface S { save(): void }\nclass DB implements S { save() {} }\nfunction run(s: S) { s.save(); }"
    go = """package a
        type S interface{ Save() }
        type DB struct{}
        func (DB) Save() {}
        type Logged struct{ DB }
        func (Logged) Save() {}
        func run(s S) { s.Save() }
        func direct(d DB) { d.Save() }
        """
    assert calls({"a.ts": script}, "run", possible=True) == {"DB.save"}
    assert calls({"a.go": go}, "run", possible=True) == {"DB.Save", "Logged.Save"}
    assert calls({"a.go": go}, "direct", possible=True) == set()


def test_a_call_with_too_many_overrides_counts_as_unresolved():
    subclasses = "".join(f"class S{n}(A):\n    def f(self): ...\n" for n in range(MAX_OVERRIDES + 1))
    files = {"a.py": f"class A:\n    def f(self): ...\n{subclasses}def run(a: A): a.f()"}
    assert (calls(files, "run"), calls(files, "run", possible=True)) == ({"A.f"}, set())
    assert extracted(files).references["unresolved"] == 1


def test_only_a_call_can_be_possible():
    with pytest.raises(ValidationError, match="only if its relation is `calls`"):
        CodeRelation(relation="imports", line=1, path="a.py", possible=True)


def test_python_constants_are_symbols_and_their_uses_are_edges():
    files = {
        "shop/__init__.py": "from .config import *",
        "shop/config.py": "class Pool:\n    def get(self): ...\n# Why.\nLIMIT: int = 20\nPOOL = Pool(LIMIT)\nother = 1",
        "shop/web.py": """
            import shop, ledger
            from .config import LIMIT, POOL
            def default(limit=LIMIT): ...
            def dotted(): return shop.LIMIT + ledger.RATE
            def through(): POOL.get()
            def hidden(LIMIT): return LIMIT
            def keyword(thing): print(LIMIT=thing.LIMIT)
            """,
    }
    constants = [(s.name, s.lines) for f in extracted(files).files for s in f.symbols if s.kind == "constant"]
    assert constants == [("LIMIT", (3, 4)), ("POOL", (5, 5))]
    assert edges(files, "uses", "calls", "instantiates") == {
        "shop/config.py#POOL instantiates shop/config.py#Pool",
        "shop/config.py#POOL uses shop/config.py#LIMIT",
        "shop/web.py#default uses shop/config.py#LIMIT",
        "shop/web.py#dotted uses shop/config.py#LIMIT",
        "shop/web.py#dotted uses python:ledger.RATE",
        "shop/web.py#through uses shop/config.py#POOL",
        "shop/web.py#through calls shop/config.py#Pool.get",
    }
    assert {"python:shop.LIMIT", "python:shop.config.POOL"} <= provided(files)


def test_javascript_and_go_constants_are_used_across_files():
    files = {
        "a.ts": "export const LIMIT = 20;\nconst FS = require('fs'), RUN = () => FS;",
        "b.ts": "import { LIMIT } from './a';\nimport * as a from './a';\n"
        "function f() { return { LIMIT }; }\nfunction g() { return a.LIMIT; }\nfunction h(LIMIT) { return LIMIT; }",
        "go.mod": "module x.io/m\n",
        "c/c.go": "package c\nconst (\n\tLimit = 20\n\ttwice = 2 * Limit\n)\n",
        "c/d.go": "package c\nfunc f() int { return twice }\nfunc g() { twice := 1; print(twice) }\n",
        "main.go": 'package main\nimport "x.io/m/c"\nfunc main() { print(c.Limit) }\n',
    }
    assert edges(files, "uses") == {
        "b.ts#f uses a.ts#LIMIT",
        "b.ts#g uses a.ts#LIMIT",
        "c/c.go#twice uses c/c.go#Limit",
        "c/d.go#f uses c/c.go#twice",
        "main.go#main uses c/c.go#Limit",
    }
