"""Serves the files behind the download buttons, from disk, so that their size is no matter."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from ..analysis.questions import TABLES
from ..api.export import export
from ..api.files import FORMATS
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..store.redis.connection import Client, explained_errors
from ..store.store import Store
from .report import report
from .scope import PageScope, wording_for
from .view import View

NAMES = {"report.html", *(kind + suffix for kind in TABLES for suffix in FORMATS)}


def download_route(redis: Client, config: Config) -> Route:
    def download(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in NAMES:
            return PlainTextResponse("There is no such download.", 404)
        # The topics on the Compare page follow a reader around, and are no filter.
        view = replace(View.from_query(request.url.query), compare=())
        folder = TemporaryDirectory(prefix="moodvane-")
        path = Path(folder.name, name)
        try:
            with explained_errors():
                scope = PageScope(
                    Store(redis, view.workspace, config.store), view, wording_for(view)
                )
                if path.stem == "report":
                    path.write_text(report(scope), encoding="utf-8")
                else:
                    export(scope.selected, path.stem, path)
        except MoodvaneError as error:
            folder.cleanup()
            return PlainTextResponse(str(error), 400)
        words = ["moodvane", *re.findall(r"\w+", view.topic[:60]), name]
        cleanup = BackgroundTask(folder.cleanup)
        return FileResponse(path, filename="-".join(words), background=cleanup)

    return Route("/download/{name}", download)
