"""The two pages, and their scripts and styles. They hold no data, so they need no token."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from starlette.staticfiles import StaticFiles

from recallq.folders import secrets
from recallq.folders.ignores import IGNORE_FILES
from recallq.folders.walking import INSTALLED_FOLDERS
from recallq.wire.files import READ_ENDINGS

POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # The browser itself then refuses to parse a string as HTML, so stored text cannot become markup by a slip.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Names carry no version, so a browser must ask each time, or an upgrade would mix old modules with new.
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=Path(__file__).parent.parent / "web")


@router.api_route("/", methods=["GET", "HEAD"])
async def workbench(request: Request) -> Response:
    return await static(request, "workbench/index.html")


@router.api_route("/admin", methods=["GET", "HEAD"])
@router.api_route("/admin/", methods=["GET", "HEAD"])
async def dashboard(request: Request) -> Response:
    return await static(request, "admin/index.html")


@router.get("/static/workbench/screening.json")
async def screening_rules() -> Response:
    """What `recallq add` keeps out of a brain, so that the workbench holds back the same."""
    rules = {
        "installed": sorted(INSTALLED_FOLDERS),
        "secret_names": secrets.SECRET_NAMES,
        "ignore_files": IGNORE_FILES,
        "endings": READ_ENDINGS,
    }
    return JSONResponse(rules, headers=HEADERS)


@router.api_route("/static/{path:path}", methods=["GET", "HEAD"])
async def static(request: Request, path: str) -> Response:
    if "\x00" in path:
        raise HTTPException(404)
    response = await _files.get_response(path, request.scope)
    response.headers.update(HEADERS)
    return response
