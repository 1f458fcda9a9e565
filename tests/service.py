"""Plain HTTP for tests, which must see statuses and headers that the client hides."""

import json
import secrets
from urllib.parse import quote

import httpx

ALL_USERS = {"for_all": ["user_id"]}
"""In a write, for every user to see. In a recall, to see every user's items."""


def ok(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json() if response.content else None


def problem(response):
    """The status, the code and the field of a refusal."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    document = response.json()
    return response.status_code, document["code"], document.get("field")


def cited(result):
    return [item["source"].get("message_id") or item["source"]["id"] for item in result["context"]["items"]]


def used(brain, name):
    """Over all days, since a test may run at midnight."""
    return sum(day[name] for day in ok(brain.get("usage"))["items"])


def size_of(context):
    return len(json.dumps(context, separators=(",", ":"), ensure_ascii=False).encode())


class Service(httpx.Client):
    def __init__(self, url, token):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=120, verify=False)

    def send_json(self, path, body, **options):
        """With every character escaped, so that a lone surrogate can be sent."""
        return self.post(path, content=json.dumps(body), **options)

    def ended(self, job):
        while job["status"] in ("queued", "running"):
            job = ok(self.get(f"/v1/jobs/{job['id']}?wait=30"))
        return job

    def result(self, response):
        job = self.ended(ok(response))
        assert job["status"] == "succeeded", job["error"]
        return job["result"]

    def new_brain(self, **settings):
        brain = Brain(self, f"test-{secrets.token_hex(6)}")
        ok(self.put(brain.path, json=settings))
        return brain


class Brain:
    def __init__(self, service, name):
        self.service, self.name, self.path = service, name, f"/v1/brains/{name}"

    def url(self, collection, id):
        return f"{self.path}/{collection}/{quote(id, safe='')}"

    def post(self, path, body, **options):
        return self.service.send_json(f"{self.path}/{path}", body, **options)

    def put(self, path, body):
        return self.service.put(f"{self.path}/{path}", json=body)

    def get(self, path, **params):
        return self.service.get(f"{self.path}/{path}", params=params)

    def add(self, *sources):
        return self.service.result(self.post("sources?wait=30", {"sources": sources}))["sources"]

    def append(self, id, *messages, **labels):
        response = self.service.send_json(
            f"{self.url('sources', id)}/messages?wait=30", {"messages": messages, **labels}
        )
        return self.service.result(response)["sources"][0]

    def submit(self, query=None, *, wait=0, headers=None, **options):
        return self.post(f"recalls?wait={wait}", {"query": query, **options}, headers=headers)

    def recall(self, query=None, **options):
        return self.service.result(self.submit(query, wait=30, **options))

    def as_token(self, role="reader", **options):
        """The same brain, through a new token."""
        token = ok(self.service.post("/v1/tokens", json={"name": "test", "roles": {self.name: role}, **options}))
        brain = Brain(Service(str(self.service.base_url), token["token"]), self.name)
        brain.token_id = token["id"]
        return brain
