"""The app: a Gradio server with the endpoint `/extract`, and a page of our own in front of it."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import gradio
from fastapi import Depends, Request
from fastapi.responses import JSONResponse

import spatial_modernbert
from spatial_modernbert.inference.page import InputError
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline

from .endpoint import Endpoint
from .limits import MOST_BYTES
from .pages import FOLDER, page_router
from .routes import Desk
from .shelf import SWEEP_SECONDS
from .uploads import JsonLimit

MOST_CACHED_MODELS = 100  # caches of models and fonts hold fewer or have no limit; those of words hold thousands


def default_host() -> str:
    return "0.0.0.0" if os.environ.get("SPACE_ID") else "127.0.0.1"


def forget_words() -> None:
    """The package remembers what it worked out for recent words and phrases, which would outlast their files."""
    for name, module in list(sys.modules.items()):
        for function in list(vars(module).values()) if name.startswith("spatial_modernbert.") else ():
            is_cache = callable(function) and hasattr(function, "cache_parameters")
            if is_cache and (function.cache_parameters()["maxsize"] or 0) > MOST_CACHED_MODELS:
                function.cache_clear()


def refusal(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 400)


class App:
    def __init__(self, pipeline: TableExtractionPipeline) -> None:
        self.desk, self.endpoint = Desk(pipeline), Endpoint(pipeline)
        # FastAPI's pages of documentation would load their scripts from another host.
        self.server = gradio.Server(
            title="Spatial ModernBERT", docs_url=None, redoc_url=None, dependencies=[Depends(self.endpoint.guard)]
        )
        self.server.add_middleware(JsonLimit, uploads=["/app/documents", "/gradio_api/upload"])
        self.server.add_exception_handler(InputError, refusal)
        self.server.include_router(page_router(pipeline.model.config.labels))
        self.server.include_router(self.desk.router)
        self.endpoint.add_to(self.server)
        pipeline.extract(FOLDER / "examples" / "invoice.pdf")  # the first file pays for imports and caches

    @asynccontextmanager
    async def sweeping(self, server: gradio.Server) -> AsyncIterator[None]:
        async def sweep() -> None:
            while True:
                await asyncio.sleep(SWEEP_SECONDS)
                try:
                    self.desk.shelf.sweep()
                    forget_words()
                    self.endpoint.sweep(server)
                except Exception:  # the task's end would be silent, and nothing would be deleted again
                    logging.getLogger(__name__).exception("Old results could not be deleted")

        task = asyncio.create_task(sweep())
        yield
        task.cancel()
        self.desk.close()

    def start(self, host: str | None = None, port: int | None = None) -> str:
        """Serves from another thread, and returns the address. With no port, it takes the first free one from 7860."""
        os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"  # which also ends its check for a newer version
        host = host or default_host()
        try:
            # Each of these would otherwise follow an environment variable, and some would go round our routes.
            return self.server.launch(
                server_name=host,
                server_port=port,
                share=False,
                ssr_mode=False,
                num_workers=0,
                mcp_server=False,
                run_history=False,
                enable_monitoring=False,
                pwa=False,
                max_file_size=MOST_BYTES,
                app_kwargs={"lifespan": self.sweeping},
                quiet=True,
                inline=False,
                prevent_thread_lock=True,
            )[1]
        except OSError as error:
            raise InputError(
                f"{host}, port {port or 7860}: it is taken, or is no address of this machine. Choose another"
            ) from error

    def stop(self) -> None:
        self.server.get_blocks().close(verbose=False)


def serve(model: str | os.PathLike[str] | None = None, host: str | None = None, port: int | None = None) -> None:
    """Until it is interrupted."""
    app = App(spatial_modernbert.load(model))
    # A long document is millions of objects. Looking through them, and PyTorch's, for cycles would slow every step.
    gc.freeze()
    gc.set_threshold(100_000)
    print(f"Open {app.start(host, port)} in a browser. Ctrl+C stops the app.", flush=True)
    app.server.get_blocks().block_thread()
