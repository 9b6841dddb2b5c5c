"""The web application, and the server that runs it."""

import multiprocessing
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from forewarn.errors import InputError
from forewarn.forecasting.model import Model
from forewarn.server import api, pages
from forewarn.server.guard import Guard
from forewarn.server.jobs import Workspace
from forewarn.server.settings import Settings
from forewarn.version import __version__
from forewarn.workflows.results import Run


def create_app(
    settings: Settings, model: Model | None = None, result: Run | None = None
) -> FastAPI:
    """`model` answers the API; `result` is the report that the home page shows."""
    workspace = Workspace(settings, model, result)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        workspace.close()

    app = FastAPIOffline(
        title="forewarn",
        summary="Probabilities of corporate financial distress",
        version=__version__,
        redoc_url=None,
        # By default, the OpenAPI page sends its address to an outside validator.
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
    )
    app.state.workspace = workspace
    # The guard checks the token; this only tells the OpenAPI page about it.
    bearer = [Depends(HTTPBearer(auto_error=False))] if settings.token else []
    app.include_router(api.router, dependencies=bearer)
    app.include_router(pages.router)
    app.add_exception_handler(InputError, _bad_input)
    app.add_exception_handler(RequestValidationError, _bad_request)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=settings.upload_megabytes << 20)
    app.add_middleware(Guard, token=settings.token)
    if settings.token is None:
        # Another site could point its own name at this machine, and so pass as the same origin.
        names = ["localhost", "127.0.0.1", settings.host_in_url]
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=names)
    return app


def serve(app: FastAPI, settings: Settings, announce: Callable[[str], None]) -> None:
    """Until interrupted. `announce` is given the address once the port is open."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise InputError(
            f"Can't listen on {settings.host_in_url}:{settings.port} ({error.strerror}). "
            "Choose another --port or --host."
        ) from error
    # An answer is written in two parts, and the second would wait for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # As Ctrl+C does, so that Python tidies up: by default this signal ends it on the spot.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        announce(f"http://{settings.host_in_url}:{listener.getsockname()[1]}/")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
    finally:
        listener.close()
        # A job's workers would otherwise finish their tasks, and hold up the exit.
        for worker in multiprocessing.active_children():
            worker.terminate()


def _bad_input(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 422)


def _bad_request(request: Request, error: Any) -> JSONResponse:
    """Without the value at fault, which may be a NaN that JSON can't hold."""
    faults = [{key: fault[key] for key in ("loc", "msg", "type")} for fault in error.errors()]
    return JSONResponse({"detail": faults}, 422)
