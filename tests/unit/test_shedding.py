import asyncio

import httpx
import pytest
from starlette.responses import JSONResponse

from recallq_api import shedding
from recallq_api.shedding import ADMITTED_AT_ONCE, REFUSALS_A_SECOND, SHUT_SECONDS, Shedding, end_turn


class Full:
    """An app that refuses everything, behind the door under test, on a clock that the test moves."""

    def __init__(self):
        self.now, self.judged, self.shed = 100.0, 0, []
        self._door = Shedding(self, self.shed.append)

    async def __call__(self, scope, receive, send):
        self.judged += 1
        await JSONResponse({"code": "too_many_recalls"}, 429, {"Retry-After": "1"})(scope, receive, send)

    def ask(self, times=1, token="a", brain="loud", apart=0.001):
        async def ask():
            async with httpx.AsyncClient(transport=httpx.ASGITransport(self._door), base_url="http://test") as client:
                for _ in range(times):
                    self.now += apart
                    reply = await client.post(f"/v1/brains/{brain}/recalls", headers={"Authorization": token})
            return reply

        return asyncio.run(ask())


@pytest.fixture
def full(monkeypatch):
    app = Full()
    monkeypatch.setattr(shedding, "monotonic", lambda: app.now)
    return app


def test_a_flood_gets_its_refusal_back_without_reaching_the_app(full):
    reply = full.ask(50)
    assert (full.judged, full.shed) == (REFUSALS_A_SECOND, ["too_many_recalls"] * (50 - REFUSALS_A_SECOND))
    assert (reply.status_code, reply.headers["Retry-After"], reply.json()["code"]) == (429, "1", "too_many_recalls")


def test_a_long_flood_is_judged_afresh_once_in_each_moment(full):
    full.ask(500, apart=0.01)
    assert full.judged == pytest.approx(REFUSALS_A_SECOND + 5 / SHUT_SECONDS, abs=3)


def test_another_token_or_brain_is_judged_by_itself(full):
    full.ask(20)
    full.ask(token="b")
    full.ask(brain="quiet")
    assert full.judged == REFUSALS_A_SECOND + 2


def test_a_caller_who_heeds_retry_after_is_always_judged(full):
    full.ask(20, apart=1)
    assert (full.judged, full.shed) == (20, [])


def test_few_of_a_callers_recalls_are_judged_at_once_and_any_number_are_waited_for():
    judging, most, everybody = set(), [], asyncio.Barrier(5 * ADMITTED_AT_ONCE)

    async def app(scope, receive, send):
        judging.add(id(scope))
        await asyncio.sleep(0.01)
        most.append(len(judging))
        judging.remove(id(scope))
        end_turn(scope)
        await everybody.wait()
        await JSONResponse({})(scope, receive, send)

    async def flood():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(Shedding(app, print)), base_url="http://test") as to:
            asked = [to.post("/v1/brains/a/recalls", headers={"Authorization": "a"}) for _ in range(everybody.parties)]
            return await asyncio.gather(*asked)

    assert {reply.status_code for reply in asyncio.run(flood())} == {200}
    assert max(most) == ADMITTED_AT_ONCE


def test_recalls_whose_bodies_stall_give_up_their_turns(monkeypatch):
    monkeypatch.setattr(shedding, "TURN_WAIT_SECONDS", 3600)
    everybody = asyncio.Barrier(2 * ADMITTED_AT_ONCE)
    scope = {"method": "POST", "path": "/v1/brains/a/recalls", "headers": [(b"authorization", b"a")]}

    async def stall():
        door = Shedding(lambda scope, receive, send: receive(), print)
        asked = [door(dict(scope), everybody.wait, None) for _ in range(everybody.parties)]
        return await asyncio.wait_for(asyncio.gather(*asked), 30)

    assert len(asyncio.run(stall())) == everybody.parties
