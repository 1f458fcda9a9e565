"""Two small repositories and a runbook."""

from textwrap import dedent

from recallq.code.extract import extract
from recallq.code.outline import Repository
from tests.service import ok

LEDGER = {
    "pyproject.toml": '[project]\nname = "ledger"\n',
    "ledger/__init__.py": "from ledger.book import post_entry\n",
    "ledger/book.py": 'def post_entry(amount):\n    """Write it down."""\n',
}
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["ledger"]\n',
    "README.md": "# Storefront\n\nIt sells café furniture.\n",
    "deploy.yaml": "replicas: 3\nregion: antarctica\n",
    "shop/__init__.py": "# The package.\n",
    "shop/pay.py": '''
        import ledger

        def charge_card(amount):
            """Take the customer's money. Ünïcode."""
            validate(amount)
            ledger.post_entry(amount)

        def validate(amount):
            assert amount > 0
        ''',
    "shop/web.py": """
        from shop.pay import charge_card as take

        def checkout(cart):
            take(cart.total)

        def renew(plan):
            pass
        """,
}
SHOP_LATER = SHOP | {
    "shop/web.py": """
        from shop.pay import charge_card as take

        def checkout(cart):
            pass

        def renew(plan):
            take(plan.price)
        """
}
RUNBOOK = {"id": "runbook", "title": "When payments fail", "text": "If `charge_card` times out, page Orla Quennell."}


def texts_of(files):
    return {path: dedent(text) for path, text in files.items()}


def facts_of(name, files):
    return [f.model_dump(exclude_defaults=True) for f in extract(Repository(name, name, texts_of(files))).files]


def send(brain, name, files, revision="v1", **fields):
    body = {"revision": revision, "files": files if isinstance(files, list) else facts_of(name, files), **fields}
    return brain.post(f"repositories/{name}/snapshots?wait=30", body)


def publish(brain, *arguments, **fields):
    return brain.service.result(send(brain, *arguments, **fields))


def deploy(brain, environment, **revisions):
    entries = [{"repository": name, "snapshot": at, "state": "observed"} for name, at in revisions.items()]
    return ok(brain.post(f"environments/{environment}/manifests", {"snapshots": entries}))


def graphs(brain, route, **body):
    return brain.service.result(brain.post(f"graphs/{route}?wait=30", body))


def name_of(source):
    return source.get("symbol") or source.get("path") or source["id"]


def names(result):
    return [name_of(item["source"]) for item in result["context"]["items"]]


def first_steps(result, anchor):
    """For each item one step from this anchor: the relation and the direction."""
    return {
        name_of(item["source"]): (step["relation"], step["direction"])
        for item in result["context"]["items"]
        if "witness" in item and item["witness"]["anchor"].get("symbol") == anchor
        for step in item["witness"]["path"]
        if len(item["witness"]["path"]) == 1
    }
