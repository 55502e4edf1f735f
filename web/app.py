"""The web application: every subject's routes, behind one gate."""

import mimetypes
import pkgutil
import warnings
from importlib import import_module, metadata

from fastapi import Depends, FastAPI, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

import web
from indexer.turns import Turns
from medsift.library import Library
from web.accounts.credentials import Credentials
from web.accounts.gate import Gate
from web.common import refuse_unknown_parameters
from web.errors import add_error_handlers
from web.pacing import TURNS, Pacing
from web.preparing import Preparing
from web.templating import STATIC_FOLDER

# Windows' registry may call these plain text, which a browser then refuses to use.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(library: Library, password: str | None = None, *, behind_proxy: bool = False) -> FastAPI:
    """With no password and no accounts, the application answers this machine only."""
    app = FastAPI(
        title="medsift",
        version=metadata.version("medsift"),
        summary="Find biomedical papers by example, in a local copy of PubMed.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # both of FastAPI's viewers load their scripts from another host
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    # FastAPI silences this around each use, in a way that requests in several threads undo.
    warnings.filterwarnings("ignore", "The 'alias' attribute with value")
    app.state.library = library
    app.state.turns = Turns(TURNS)
    app.state.credentials = Credentials(library, password)
    for module in pkgutil.walk_packages(web.__path__, "web."):
        name = module.name.rpartition(".")[2]
        if name.startswith("api"):
            checks = [Depends(refuse_unknown_parameters)]
            app.include_router(import_module(module.name).router, dependencies=checks)
        elif name.startswith("pages"):
            app.include_router(import_module(module.name).router, include_in_schema=False)
    for suffix, kind in _MEDIA_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/static", _LastingFiles(directory=STATIC_FOLDER))
    add_error_handlers(app)
    app.add_middleware(Preparing, library=library)
    app.add_middleware(Gate, credentials=app.state.credentials, behind_proxy=behind_proxy)
    app.add_middleware(Pacing, turns=app.state.turns)
    return app


class _LastingFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "max-age=31536000" if scope["query_string"] else "no-cache"
        return response
