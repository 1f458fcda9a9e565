from recallq.wire.results import INSTRUCTION, Context, Coverage, Item, Result
from recallq_api.mcp.texts import hits_text


def test_after_the_best_two_a_code_hit_shows_its_first_line_and_those_that_match():
    body = "def pay(cart):\n" + "    log(cart)\n" * 8 + "    charge_card(cart.total)"
    source = {"id": "shop:web.py", "symbol": "pay", "bytes": (0, len(body)), "lines": (10, 19)}
    items = [Item(id=str(n), citation=f"[c{n}]", kind="code", text=body, channels=[], source=source) for n in (1, 2, 3)]
    coverage = Coverage.model_construct(left_out=0, withheld=0, not_indexed=0, partial=False, reasons=[])
    context = Context(instruction=INSTRUCTION, mode="investigation", items=items)
    result = Result.model_construct(status="results", context=context, coverage=coverage)
    text = hits_text(result, items, "who calls charge_card?")
    assert text.count("log(cart)") == 16
    assert text.endswith("; some lines only)\n> 10: def pay(cart):\n> 19: charge_card(cart.total)\n")
