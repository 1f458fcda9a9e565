"""What is kept of a chat model's answer."""

import json
from datetime import UTC, datetime

import pytest

from recallq_shared.chat_models import parse_chat_models
from recallq_workers.extraction.batch import Batch, Said, Waiting
from recallq_workers.extraction.known import KnownClaim
from recallq_workers.extraction.proposals import check_answer
from tests.chat_model import claim

NOW = datetime(2026, 3, 14, tzinfo=UTC)
TEXT = "Olá! I moved to São Paulo. 我住在東京。"
MESSAGES = [
    Said(0, "old", "user", None, NOW, "I live in Porto.", is_new=False),
    Said(1, "bot", "assistant", None, NOW, "You own a yacht.", is_new=True),
    Said(2, "new", "Ana", "user", NOW, TEXT, is_new=True),
]
KNOWN = [KnownClaim(f"c_{who}", who, "lives in", "Porto", False, None, None, NOW) for who in ("user", "Bo")]
BATCH = Batch(Waiting(1, 1, 1, 3, 0, 1, {}), 3, MESSAGES, [1, 2], KNOWN)
MOVED = claim("I moved to São Paulo", "lives in", "São Paulo")


def checked(*claims):
    return check_answer(json.dumps({"claims": claims}), BATCH)


def test_a_proposal_cites_the_bytes_of_its_quotation():
    first, second = checked(claim("我住在東京", "lives in", "東京"), MOVED).proposals
    quoted = [TEXT.encode()[slice(*proposal.bytes)].decode() for proposal in (first, second)]
    assert (first.message_id, quoted) == ("new", ["I moved to São Paulo", "我住在東京"])


@pytest.mark.parametrize(
    "lie",
    [
        MOVED | {"quote": "I moved to Sao Paulo"},
        MOVED | {"quote": "i moved to São Paulo"},
        MOVED | {"quote": " "},
        MOVED | {"value": "Buenos Aires"},
        MOVED | {"value": ""},
        MOVED | {"subject": "a\x00b"},
        MOVED | {"predicate": "\ud800"},
        MOVED | {"valid_from": "soon"},
        MOVED | {"valid_from": "2026-05-01", "valid_until": "2026-04-01"},
        claim("You own a yacht", "owns", "a yacht"),
        claim("I live in Porto", "lives in", "Porto"),
        "São Paulo",
        None,
    ],
)
def test_a_proposal_that_no_new_message_of_a_person_bears_out_is_discarded(lie):
    outcome = checked(lie, MOVED)
    assert (len(outcome.proposals), outcome.discarded, outcome.is_whole) == (1, 1, True)


def test_a_proposal_replaces_only_a_claim_that_was_shown_and_has_its_subject():
    proposals = checked(*(MOVED | {"replaces": number} for number in (1, 2, 3, -1))).proposals
    assert [proposal.replaces for proposal in proposals] == [["c_user"], [], [], []]


@pytest.mark.parametrize(
    ("answer", "kept", "is_whole"),
    [
        ('Here you are:\n```json\n{"claims": [CLAIM]}\n```', 1, True),
        ('<think>Say {"claims": []}?</think>{"claims": [CLAIM,]}', 1, True),
        ("[CLAIM]", 1, True),
        ('{"claims": []}', 0, True),
        ('{"claims": [CLAIM, {"quote": "I mo', 1, False),
        ('{"claims": [' + "[" * 100_000, 0, False),
        ("I cannot help with that.", 0, False),
        ("", 0, False),
    ],
    ids=range(8),
)
def test_the_claims_before_a_break_in_the_json_are_kept(answer, kept, is_whole):
    outcome = check_answer(answer.replace("CLAIM", json.dumps(MOVED)), BATCH)
    assert (len(outcome.proposals), outcome.is_whole) == (kept, is_whole)


def test_a_mistake_in_the_list_of_models_is_named_without_its_value():
    with pytest.raises(ValueError, match=r"RECALLQ_CHAT_MODELS, small\.key: ") as refusal:
        parse_chat_models('{"small": {"url": "http://127.0.0.1/v1", "model": "m", "key": "sk-secret"}}')
    assert "sk-secret" not in str(refusal.value)
