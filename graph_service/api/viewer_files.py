"""Serves the viewer's files, under a policy that lets its page run and fetch nothing else."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).with_name("viewer")
_HEADERS = {
    # With Trusted Types required and no policy allowed, the browser refuses to read any string as HTML.
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        # Windows takes types from its registry, where .js is often plain text, which a browser will not run.
        if path.endswith(".js"):
            response.headers["content-type"] = "text/javascript; charset=utf-8"
        return response


def viewer_routes() -> list[BaseRoute]:
    def page(request: Request) -> Response:
        return FileResponse(_FOLDER / "index.html", headers=_HEADERS)

    return [Route("/", page), Mount("/viewer", _Files(directory=_FOLDER))]
