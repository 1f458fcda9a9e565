"""What every submit has in common: its parameters, and its reply."""

import hashlib
from typing import Annotated, Any

import msgspec
from fastapi import Query, Request, Response

from recallq_shared.jobs.durable import Submitter
from recallq_shared.problems import invalid

Wait = Annotated[
    float, Query(ge=0, le=60, description="Hold the request for up to this many seconds, until the job ends")
]
JobDocument = dict[str, Any]
UNFINISHED = ("queued", "running")

_HEADER = {
    "name": "Idempotency-Key",
    "in": "header",
    "schema": {"type": "string", "maxLength": 512},
    "description": "Sent again with the same request, it returns the first job",
}


def submit_route(model: Any) -> dict[str, Any]:
    """The options of a route that answers with a job."""
    ended = {200: {"model": model, "description": "The job has ended"}}
    return {"status_code": 202, "response_model": model, "responses": ended, "openapi_extra": {"parameters": [_HEADER]}}


async def submitter_of(request: Request, brain_id: int, body: bytes | None = None) -> Submitter:
    """`body` stands in for a body that is not JSON."""
    token_id, key = request.state.caller.token_id, request.headers.get("idempotency-key")
    size = getattr(request.state, "body_bytes", 0)
    if key is None:
        return Submitter(token_id, request_bytes=size)
    if not 0 < len(key) <= 512:
        raise invalid("Idempotency-Key", "must be 1 to 512 characters")
    asked = sorted(item for item in request.query_params.multi_items() if item[0] != "wait")
    content = request.state.json if body is None else hashlib.sha256(body).digest()
    sent = msgspec.json.encode((brain_id, request.scope["path"], asked, content), order="sorted")
    return Submitter(token_id, hashlib.sha256(key.encode()).digest(), hashlib.sha256(sent).digest(), size)


def job_reply(job: JobDocument, *, submitted: bool = False) -> Response:
    headers = {"Cache-Control": "no-store"} | ({"Location": f"/v1/jobs/{job['id']}"} if submitted else {})
    status = 202 if submitted and job["status"] in UNFINISHED else 200
    return Response(msgspec.json.encode(job), status, headers, media_type="application/json")
