"""The hook's calls to the REST API. An agent's words go through them, so they never carry an admin's token."""

import json
import urllib.request
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote

from recallq.connection import Connection
from recallq.errors import NotConnectedError, RecallqError
from recallq.hooks import saved

TOKEN_LIFE = timedelta(days=30)


class RefusedError(RecallqError):
    """The service will give the same answer until somebody changes something."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


def tokens_folder(home: Path) -> Path:
    return home / saved.FOLDER / "tokens"


@dataclass
class Service:
    found: Connection
    brain: str
    user_id: str | None
    home: Path
    seconds: float

    def post(self, project: str, path: str, body: dict[str, object]) -> Any:
        """To a path under the brain, within the project."""
        scope = {"project": project} | ({} if self.user_id is None else {"user_id": self.user_id})
        path, body = f"{self._brain_path}/{path}", body | {"scope": scope}
        record = tokens_folder(self.home) / saved.digest(self.found.url, self.found.token, self.brain, scope)
        if (kept := saved.load(record)) is not None:
            try:
                return self._call(kept.get("token", self.found.token), "POST", path, body)
            except RefusedError as refusal:
                if refusal.status not in (401, 404):  # the token has expired, or the brain was erased
                    raise
        saved.save(record, kept := self._narrower_token(scope))
        return self._call(kept.get("token", self.found.token), "POST", path, body)

    @property
    def _brain_path(self) -> str:
        return f"/v1/brains/{quote(self.brain, safe='')}"

    def _narrower_token(self, scope: dict[str, str]) -> dict[str, str]:
        """A writer's that is pinned to the scope, or nothing if the token that was found cannot issue one."""
        own = self._call(self.found.token, "GET", "/v1/me", None)
        if not own["fleet_admin"] and (own["roles"].get(self.brain) != "admin" or any((own["scope"] or {}).values())):
            return {}
        self._call(self.found.token, "PUT", self._brain_path, {})
        expiry = datetime.now(timezone.utc) + TOKEN_LIFE
        if own["expires_at"]:
            expiry = min(expiry, datetime.fromisoformat(own["expires_at"].replace("Z", "+00:00")))
        asked = {"name": "recallq hook", "roles": {self.brain: "writer"}, "scope": scope, "trusted": own["trusted"]}
        issued = self._call(self.found.token, "POST", "/v1/tokens", asked | {"expires_at": expiry.isoformat()})
        return {"url": self.found.url, "id": issued["id"], "token": issued["token"]}

    def _call(self, token: str, method: str, path: str, body: object) -> Any:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "User-Agent": "recallq hook"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.found.url + path, data, headers, method=method)
        try:
            with self._opener().open(request, timeout=self.seconds) as response:
                status, answer = response.status, json.load(response)
        except (OSError, HTTPException, ValueError) as error:
            raise NotConnectedError(str(error)) from error
        if status < 300:
            return answer
        if status in (408, 429) or status >= 500 or "code" not in answer:
            raise NotConnectedError(f"The service answered {status}.")
        raise RefusedError(status, answer["code"], answer["detail"])

    def _opener(self) -> urllib.request.OpenerDirector:
        """It follows no redirect, which would take the token along."""
        opener, is_plain = urllib.request.OpenerDirector(), self.found.url.startswith("http:")
        if not (self.found.is_local and is_plain):
            opener.add_handler(urllib.request.ProxyHandler())
        opener.add_handler(urllib.request.HTTPHandler() if is_plain else urllib.request.HTTPSHandler())
        return opener
