"""Errors as JSON for the API, as a passing message for htmx, and as a page for everything else."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from indexer.errors import BusyError, NotFoundError, OverloadedError, UnconfirmedError, UserError
from medsift.accounts import ForbiddenError
from web.templating import render

_STATUSES = {
    ForbiddenError: 403,
    NotFoundError: 404,
    BusyError: 409,
    UnconfirmedError: 428,
    OverloadedError: 503,
}


def error_response(request: Request, status: int, message: str, **details: object) -> Response:
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": message, **details}, status)
    if "hx-request" in request.headers:
        response = render(request, "toast.html", status_code=status, message=message)
        response.headers.update({"HX-Retarget": "#toasts", "HX-Reswap": "innerHTML", "HX-Push-Url": "false"})
        return response
    return render(request, "error.html", status_code=status, status=status, message=message)


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(UserError)
    def user_error(request: Request, error: UserError) -> Response:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
        return error_response(request, status, str(error))

    @app.exception_handler(RequestValidationError)
    def invalid_request(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"][1:]) or first["loc"][0]
        return error_response(request, 422, f"{place}: {first['msg']}")

    @app.exception_handler(HTTPException)
    def http_error(request: Request, error: HTTPException) -> Response:
        message = "There is nothing at this address." if error.status_code == 404 else error.detail
        response = error_response(request, error.status_code, message)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    def fault(request: Request, error: Exception) -> Response:
        return error_response(request, 500, "medsift could not finish this. The server's log has the cause.")
