import random
from textwrap import dedent

import pytest

from recallq.code.extract import extract
from recallq.code.outline import Repository


def extracted(files, name="shop"):
    return extract(Repository(name, name, {path: dedent(text) for path, text in files.items()}))


def edges(files, *relations):
    def name(path, symbol):
        return f"{path}#{symbol}" if symbol else path

    return {
        f"{name(file.path, getattr(holder, 'name', None))} {r.relation} {r.external or name(r.path, r.symbol)}"
        for file in extracted(files).files
        for holder in (file, *file.symbols)
        for r in holder.relations
        if r.relation in relations
    }


def provided(files):
    return {name for f in extracted(files).files for holder in (f, *f.symbols) for name in holder.provides}


def test_python_calls_are_followed_through_aliases_and_re_exports():
    files = {
        "src/shop/__init__.py": "from .pay import charge as bill",
        "src/shop/pay.py": "def charge(): ...",
        "tests/test_pay.py": "import shop as s\ndef test():\n    s.bill()",
    }
    assert edges(files, "calls") == {"tests/test_pay.py#test calls src/shop/pay.py#charge"}
    assert {"python:shop.bill", "python:shop.pay.charge", "python:shop.pay"} <= provided(files)


def test_python_methods_are_found_through_bases_fields_and_annotations():
    files = {
        "store.py": """
            class Base:
                def save(self): ...
            class Store(Base):
                def save(self):
                    super().save()
            """,
        "cart.py": """
            from store import Store
            class Cart:
                def __init__(self, store: "Store | None"):
                    self.store = store
                def close(self):
                    self.store.save()
            def main():
                Cart(None).close()
            """,
    }
    assert edges(files, "calls", "implements", "injects", "instantiates") == {
        "store.py#Store implements store.py#Base",
        "store.py#Store.save calls store.py#Base.save",
        "cart.py#Cart injects store.py#Store",
        "cart.py#Cart.close calls store.py#Store.save",
        "cart.py#main instantiates cart.py#Cart",
        "cart.py#main calls cart.py#Cart.close",
    }


@pytest.mark.parametrize(
    "body",
    [
        "def run(save):\n    save()",
        "def run(thing):\n    thing.save()",
        "def run(things):\n    for save in things:\n        save()",
        "def run(things):\n    return [save for save in things if save.x or save()]",
        "def run(flag):\n    act = save\n    if flag:\n        act = other\n    act()",
    ],
)
def test_a_name_in_doubt_is_counted_and_not_guessed(body):
    files = {"a.py": f"def save(): ...\ndef other(): ...\n{body}"}
    assert edges(files, "calls") == set()
    assert extracted(files).references["unresolved"] == 1


def test_a_root_folder_that_is_a_package_keeps_its_name():
    files = {"__init__.py": "", "a.py": "def f(): ...", "b.py": "from shop.a import f\nimport kombu\nf(kombu.Queue())"}
    assert edges(files, "calls") == {"b.py calls a.py#f", "b.py calls python:kombu.Queue"}


def test_a_script_in_another_folder_does_not_capture_an_import():
    files = {"tools/redis.py": "def get(): ...", "app/main.py": "import redis\nredis.get()"}
    assert edges(files, "calls") == {"app/main.py calls python:redis.get"}


def test_routes_lead_to_their_handlers():
    files = {
        "api.py": "def db(): ...\n@app.post('/orders')\ndef create(s=Depends(db)): ...",
        "api.js": "function list() {}\napp.get('/items', list);\nconst r = http.get('/items', options);",
        "cats.ts": "@Controller('cats')\nexport class Cats {\n  @Get(':id')\n  find() {}\n}",
        "api.go": 'package api\nfunc show() {}\nfunc main() { mux.HandleFunc("GET /users", show) }\n',
    }
    assert edges(files, "handled_by", "injects") == {
        "api.py#POST /orders handled_by api.py#create",
        "api.py#create injects api.py#db",
        "api.js#GET /items handled_by api.js#list",
        "cats.ts#GET /cats/:id handled_by cats.ts#Cats.find",
        "api.go#GET /users handled_by api.go#show",
    }


def test_typescript_is_followed_through_barrels_and_path_aliases():
    files = {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["src/*"],}}} // a comment',
        "src/db/index.ts": "export * from './repo.js';",
        "src/db/repo.ts": "export interface Saves { save(): void }\nexport class Repo implements Saves { save() {} }",
        "src/cart.tsx": """
            import { Repo as R } from '@/db';
            export default class Cart {
              constructor(private readonly repo: R) {}
              close = () => { [1].forEach(() => this.repo.save()); };
            }
            const Row = () => <b/>;
            export const View = () => { new Cart(new R()).close(); return <Row/>; };
            """,
    }
    assert edges(files, "calls", "implements", "injects", "instantiates") == {
        "src/db/repo.ts#Repo implements src/db/repo.ts#Saves",
        "src/cart.tsx#Cart injects src/db/repo.ts#Repo",
        "src/cart.tsx#Cart.close calls src/db/repo.ts#Repo.save",
        "src/cart.tsx#View instantiates src/cart.tsx#Cart",
        "src/cart.tsx#View instantiates src/db/repo.ts#Repo",
        "src/cart.tsx#View calls src/cart.tsx#Cart.close",
        "src/cart.tsx#View calls src/cart.tsx#Row",
    }


def test_commonjs_exports_and_prototypes_are_followed():
    files = {
        "view.js": "module.exports = View;\nfunction View() {}\nView.prototype.render = function () {};",
        "text.js": "function trim() {}\nmodule.exports = { trim, pad() {} };",
        "main.js": """
            const View = require('./view'), { trim } = require('./text');
            function main(pad) { new View().render(); trim(); pad(); }
            """,
    }
    assert edges(files, "calls") == {"main.js#main calls view.js#View.render", "main.js#main calls text.js#trim"}


def test_go_packages_share_names_and_satisfy_interfaces():
    files = {
        "go.mod": "module example.com/shop\n\nrequire (\n\texample.com/log v1.2.0\n\tx.io/y v1.0.0 // indirect\n)\n",
        "store/store.go": "package store\ntype Saver interface{ Save(id int) error }\ntype DB struct{}\n",
        "store/db.go": "package store\nfunc New() (*DB, error) { return &DB{}, nil }\n"
        "func (d *DB) Save(n int) error { return nil }\ntype Other struct{}\nfunc (Other) Save(s string) error {}\n",
        "main.go": 'package main\nimport (\n"example.com/shop/store"\n"example.com/log"\n)\n'
        "func main() {\nstore, _ := store.New()\nstore.Save(1)\nlog.Info()\n}\n",
    }
    assert edges(files, "calls", "implements", "has_method", "depends_on") == {
        "go.mod depends_on gomod:example.com/log",
        "main.go#main calls store/db.go#New",
        "main.go#main calls store/db.go#DB.Save",
        "main.go#main calls go:example.com/log.Info",
        "store/store.go#DB implements store/store.go#Saver",
        "store/store.go#DB has_method store/db.go#DB.Save",
        "store/store.go#Saver has_method store/store.go#Saver.Save",
        "store/db.go#Other has_method store/db.go#Other.Save",
    }


def test_terraform_blocks_depend_on_blocks_and_modules():
    files = {
        "main.tf": """
            module "net" { source = "./net" }
            module "dns" { source = "git::https://git.example.com/ops/dns.git//zones?ref=v1" }
            resource "aws_instance" "web" {
              subnet = "${module.net.subnet}-${var.missing}"
            }
            """,
        "net/main.tf": 'resource "aws_subnet" "a" {}\noutput "subnet" { value = aws_subnet.a[0].id }\n',
    }
    assert edges(files, "depends_on") == {
        "main.tf#module.net depends_on net/main.tf",
        "main.tf#module.dns depends_on terraform:dns//zones",
        "main.tf#aws_instance.web depends_on main.tf#module.net",
        "main.tf#aws_instance.web depends_on net/main.tf#output.subnet",
        "net/main.tf#output.subnet depends_on net/main.tf#aws_subnet.a",
    }
    assert "terraform:shop//net" in provided(files)


def test_package_manifests_name_what_they_are_and_need():
    files = {
        "pyproject.toml": '[project]\nname = "My_Shop"\ndependencies = ["Kombu[redis]>=5"]',
        "old/setup.py": "raise SystemExit\nsetup(name='old', install_requires=['six', unknown])",
        "requirements-dev.txt": "-r base.txt\npytest==8 # tests\nhttps://example.com/a.whl\n",
        "web/package.json": '{"name": "web", "dependencies": {"@shop/ui": "1"}}',
        "ui/package.json": '{"name": "@shop/ui"}',
    }
    assert edges(files, "depends_on") == {
        "pyproject.toml depends_on pypi:kombu",
        "old/setup.py depends_on pypi:six",
        "requirements-dev.txt depends_on pypi:pytest",
        "web/package.json depends_on ui/package.json",
    }
    assert "pypi:my-shop" in provided(files)


def test_a_file_that_does_not_parse_is_named_and_the_rest_goes_in():
    result = extracted({"bad.py": "def good(): ...\n\ndef bad(:\n", "package.json": "[1", "ok.py": "def f(): ..."})
    assert [(file.path, file.reason) for file in result.unparsed] == [
        ("bad.py", "syntax error on line 3"),
        ("package.json", "not a valid package manifest"),
    ]
    assert {"good", "f"} <= {symbol.name for file in result.files for symbol in file.symbols}


def test_a_symbol_takes_its_comment_and_repeated_names_stay_apart():
    (file,) = extracted({"a.py": "x = 1  # not mine\n# mine\r\ndef f():\r\n    pass\r\n\r\ndef f(): ...\n"}).files
    assert [(symbol.name, symbol.lines) for symbol in file.symbols] == [("f", (2, 4)), ("f~2", (6, 6))]


def test_cycles_and_deep_nesting_end():
    files = {
        "a.py": "from b import *\nfrom b import f\nclass A(A): ...\nf(A().g())",
        "b.py": "from a import *\nfrom a import f",
        "c.js": "f(\n" * 3000 + ")\n" * 3000,
        "d.py": "\n".join(f"v{n} = v{n + 1}" for n in range(2000)) + "\nv0()",
    }
    assert [(file.path, file.reason) for file in extracted(files).unparsed] == [("c.js", "nested too deeply")]


@pytest.mark.parametrize("path", ["a.py", "a.js", "a.tsx", "a.go", "a.tf", "package.json", "setup.py"])
def test_any_jumble_of_tokens_gives_a_valid_file(path):
    words = """def class import from as . , ( ) { } [ ] = := : ; @ * => function export default const new this type func
        struct interface package module resource locals source "x" '/y' a b self return extends exports require é"""
    tokens, generator = [*words.split(), "\n", "\n", "\n  "], random.Random(7)
    for _ in range(150):
        text = "a " + " ".join(generator.choices(tokens, k=40))
        assert extract(Repository("r", "r", {path: text})).files[0].text == text
