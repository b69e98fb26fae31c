"""Downloads, and importing earlier data."""

from collections.abc import Generator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, abort, g, request
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

import oed
from oed.errors import DataError, OedError
from server.dashboard import scope
from server.exports import EXPORTS, Export, exports_of
from server.lifecycle.importing import import_file
from server.reporting.reading import read
from server.runtime.context import current
from server.store.database import Database
from server.web.auth import require_admin
from server.web.errors import ApiError
from server.web.limits import UPLOAD_BYTES

blueprint = Blueprint("data", __name__)
api = Blueprint("export", __name__)


@blueprint.get("/data")
def page() -> str:
    with scope.reading() as now:
        return scope.show(
            "dashboard/data.html", now, exports=exports_of(now), upload_bytes=UPLOAD_BYTES
        )


@blueprint.get("/export")
def export() -> Response:
    what = request.args.get("what", "")
    with scope.reading() as now:
        offered = exports_of(now)
    if what not in offered:
        abort(404, f"The exports are: {', '.join(offered)}.")
    try:
        return _download(what, spreadsheet=True)
    except DataError as error:
        raise ApiError(409, "not_ready", str(error)) from None


@api.get("/api/v1/studies/<study>/export.csv")
def export_csv(study: str) -> Response:
    require_admin()
    scope.enter(study)
    return _download("trials", spreadsheet=False)


def _download(what: str, spreadsheet: bool) -> Response:
    chosen, study = EXPORTS[what], g.served.study
    chunks = _chunks(current().db, study, g.pilot, chosen, scope.asked("ids"))
    # Read now, so that an outage is a 503 rather than an empty file.
    first = next(chunks)
    # Without a byte order mark, Excel reads UTF-8 as the machine's own code page.
    mark = "\N{BYTE ORDER MARK}" if spreadsheet and chosen.suffix == "csv" else ""
    name = f"{'pilot-' * g.pilot}{what}.{chosen.suffix}"
    response = Response(
        chain(filter(None, [mark, first]), chunks),
        mimetype=chosen.mimetype,
        headers=scope.attachment(name),
    )
    response.call_on_close(chunks.close)
    return response


def _chunks(
    db: Database, study: oed.Study, pilot: bool, chosen: Export, identified: bool
) -> Generator[Any, None, None]:
    with read(db, study, pilot) as now:
        # The pool makes another: a slow download must not hold one that participants need.
        now.connection.detach()
        if chosen.has_results and now.status.fingerprint != study.fingerprint:
            message = "The study is being updated, so its methods would not match its results."
            raise ApiError(503, "unavailable", f"{message} Try again shortly.")
        yield from chosen.write(now, identified)


@blueprint.post("/import")
def import_data() -> ResponseReturnValue:
    upload, back = request.files.get("file"), scope.link("data.page")
    if not upload:
        return scope.done("Choose a file first.", back, "bad")
    with TemporaryDirectory() as folder:
        path = Path(folder, secure_filename(upload.filename or "")[-100:] or "upload")
        upload.save(path)
        try:
            message = import_file(current().db, g.served.study, g.pilot, path)
        except OedError as error:
            return scope.done(f"Nothing was imported. {error}", back, "bad")
    current().nudge()
    return scope.done(message, back)
