"""The web application: every router in `web.api` and `web.pages`, behind one gate."""

import pkgutil
from importlib import import_module, metadata

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from medsift.library import Library
from web import api, pages
from web.credentials import Credentials
from web.errors import add_error_handlers
from web.security import Gate
from web.templating import STATIC_FOLDER


def create_app(library: Library, password: str | None = None) -> FastAPI:
    """Without a password the application answers this machine only."""
    app = FastAPI(
        title="medsift",
        version=metadata.version("medsift"),
        summary="Find biomedical papers by example, in a local copy of PubMed.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # both of FastAPI's viewers load their scripts from another host
        redoc_url=None,
    )
    app.state.library = library
    app.state.credentials = Credentials(password, library.path) if password else None
    for package in (api, pages):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            app.include_router(import_module(module.name).router, include_in_schema=package is api)
    app.mount("/static", _LastingFiles(directory=STATIC_FOLDER))
    add_error_handlers(app)
    app.add_middleware(Gate, credentials=app.state.credentials)
    return app


class _LastingFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "max-age=31536000" if scope["query_string"] else "no-cache"
        return response
