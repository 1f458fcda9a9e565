"""The OpenAPI document as a page, in Swagger UI. Its files come from a Python package, and none from another host."""

from importlib.resources import files

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

from recallq_api.routes import pages

# Swagger UI renders the document's Markdown as HTML, which trusted types forbid, and its styles hold their icons.
_POLICY = [rule for rule in pages.POLICY if "trusted-types" not in rule and not rule.startswith("img-src")]

router = APIRouter(include_in_schema=False)
_swagger_ui = StaticFiles(directory=str(files("fastapi_swagger.resources")))


@router.api_route("/docs", methods=["GET", "HEAD"])
@router.api_route("/docs/", methods=["GET", "HEAD"])
async def reference(request: Request) -> Response:
    response = await pages.static(request, "reference/index.html")
    response.headers["Content-Security-Policy"] = "; ".join([*_POLICY, "img-src 'self' data:"])
    return response


@router.get("/docs/swagger-ui.css")
@router.get("/docs/swagger-ui-bundle.js")
async def swagger_ui(request: Request) -> Response:
    response = await _swagger_ui.get_response(request.url.path.rpartition("/")[2], request.scope)
    response.headers.update(pages.HEADERS)
    return response
