"""Running a job on Dask, into a folder with one part for each input file.

The folder also holds `_tagloom/job.json`, which says how its parts were made, and beside that each
part's summary. A summary is written before its part, so a part is finished once it has its name.
Several runs may share the folder, so each gives its temporary files names of its own.
"""

import contextlib
import dataclasses
import hashlib
import json
import os
import posixpath
import re
import time
from collections.abc import Callable
from typing import Any, BinaryIO

from tagloom._extras import require
from tagloom._io.atomic import TEMPORARY_PREFIX
from tagloom._limits import Limits
from tagloom.batch._files import InputFile, absolute, output_file, reachable_anywhere
from tagloom.batch._formats import FORMAT_VERSION
from tagloom.batch._job import Job, Problem, Summary, UnreadableError
from tagloom.batch._pages import Reading
from tagloom.batch._storage import STANDARD_INPUT, filesystem_of, retried
from tagloom.links import UrlNormalizer

_NOTES = "_tagloom"
_MANIFEST = f"{_NOTES}/job.json"
# A summary says which reader made its part. The first wrote no number, and misread some inputs.
_READER = 2
# Another run's temporary file that has not been written to for this long was left by a dead one.
_SECONDS_UNTIL_STALE = 24 * 3600
# For a task whose part could not be stored. Dask itself runs a dead worker's tasks again.
_TASK_RETRIES = 2


def run_on_cluster(
    job: Job,
    files: list[InputFile],
    folder: str,
    scheduler: Any,
    options: dict[str, Any],
    summary: Summary,
    on_progress: Callable[[], None],
) -> None:
    distributed = require("distributed", "dask")
    if any(file.location == STANDARD_INPUT for file in files):
        raise ValueError("a cluster's workers cannot read standard input; name files instead")
    prefix = f"{TEMPORARY_PREFIX}{os.urandom(8).hex()}-"
    parts = _Parts(reachable_anywhere(folder).rstrip("/"), prefix)
    with contextlib.ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        parts.claim(_manifest(job, options))
        running: dict[Any, InputFile] = {}
        stack.callback(parts.remove_temporaries)
        stack.callback(lambda: running and client.cancel(list(running)))
        finished = parts.names()
        for file in files:
            name = _part_name(file) + job.format.suffix
            earlier, reader = parts.summary_of(name) if name in finished else (None, 0)
            if earlier is not None and earlier.bytes_read != file.size:
                earlier = None
            if earlier is not None and reader >= _READER:
                summary._add(dataclasses.replace(earlier, reused=1))
                continue
            file = dataclasses.replace(file, location=reachable_anywhere(file.location))
            task = _PartTask(job, file, parts, name, name in finished, earlier)
            running[client.submit(task, key=f"{prefix[1:]}{name}", retries=_TASK_RETRIES)] = file
        on_progress()
        for future in distributed.as_completed(running, loop=client.loop):
            file = running.pop(future)
            try:
                summary._add(future.result())
            except Exception as error:  # Whatever a worker met; a rerun tries this file again.
                summary._add(Summary(files=1, bytes_read=file.size))
                summary._note(file.name, error)
            future.release()
            on_progress()


@dataclasses.dataclass(frozen=True)
class _PartTask:
    job: Job
    file: InputFile
    parts: "_Parts"
    name: str
    exists: bool
    # The summary of a part that the first reader made from this same file.
    earlier: Summary | None

    def __call__(self) -> Summary:
        if self.earlier is not None and self._was_read_rightly(self.earlier):
            self.parts.write_summary(self.name, self.earlier)
            return dataclasses.replace(self.earlier, reused=1)
        if self.exists:
            self.parts.remove(self.name)
        summary = Summary()
        with contextlib.suppress(UnreadableError), self.parts.output(self.name) as part:
            with self.job.format.writer(part) as writer:
                writer.write(self.job.batches([self.file], summary, must_finish=True))
            self.parts.write_summary(self.name, summary)
            return summary
        return Summary(files=1, bytes_read=self.file.size, problems=summary.problems[-1:])

    def _was_read_rightly(self, earlier: Summary) -> bool:
        """The first reader took failing storage for damage, and misread some forms in silence.
        Only another reading shows those, but it need not run the job."""
        if earlier.problems:
            return False
        found = Summary()
        reading = Reading(self.file, self.job.choice, found._note)
        try:
            for page in reading:
                found.pages += 1
                for _ in page.source:
                    pass
        except (OSError, EOFError):
            return False
        is_same = (found.pages, reading.skipped) == (earlier.pages, earlier.skipped)
        return is_same and not found.problems and not reading.is_irregular


def _manifest(job: Job, options: dict[str, Any]) -> dict[str, Any]:
    columns = job.format.columns
    manifest = {
        "version": FORMAT_VERSION,
        "format": job.format.suffix,
        "columns": columns and [(name, _type_name(kind)) for name, kind in columns.items()],
        "content_types": job.choice.content_types,
        **options,
    }
    if job.choice.statuses is not None:
        manifest["statuses"] = sorted(job.choice.statuses)
    return dict(json.loads(json.dumps(manifest, default=_described)))


def _type_name(kind: object) -> str:
    return kind.__name__ if isinstance(kind, type) else str(kind)


def _described(setting: object) -> object:
    """What JSON lacks. Options are spelled out, since a digest may change with any upgrade."""
    if isinstance(setting, UrlNormalizer | Limits):
        defaults = vars(type(setting)())
        return {name: value for name, value in vars(setting).items() if value != defaults[name]}
    return require("dask.base", "dask").tokenize(setting)


def _differing(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    pairs = [(one, other), (one.get("settings", {}), other["settings"])]
    keys = {key for a, b in pairs for key in a | b if a.get(key) != b.get(key)}
    return sorted(keys - {"settings"})


def _part_name(file: InputFile) -> str:
    digest = hashlib.sha256(ascii((absolute(file.location), file.url)).encode()).hexdigest()
    stem = re.sub(r"[^A-Za-z0-9-]+", "_", posixpath.basename(file.location).partition(".")[0])
    return f"part-{stem[:80]}-{digest[:20]}"


@dataclasses.dataclass(frozen=True)
class _Parts:
    folder: str
    # Of this run's temporary files.
    prefix: str

    def claim(self, manifest: dict[str, Any]) -> None:
        """Marks the folder as this job's, unless it holds anything else."""
        filesystem, path = filesystem_of(self.folder)
        if retried(lambda: filesystem.isfile(path)):
            raise ValueError(f"{self.folder} is a file, but a cluster writes a folder of parts")
        retried(lambda: filesystem.makedirs(f"{path}/{_NOTES}", exist_ok=True))
        # In this order, since another run may be starting, and writes the manifest first.
        names, earlier = self.names(), self._read(_MANIFEST)
        if earlier is None:
            if any(not name.startswith((".", "_")) for name in names):
                raise ValueError(f"{self.folder} holds files of unknown origin; choose another")
            self._write(_MANIFEST, manifest)
            earlier = self._read(_MANIFEST) or manifest
        if earlier.get("version") != FORMAT_VERSION:
            raise ValueError(
                f"{self.folder} is of version {earlier.get('version')!r}, and this release reads "
                f"version {FORMAT_VERSION}"
            )
        if earlier != manifest:
            differing = _differing(earlier, manifest)
            raise ValueError(
                f"{self.folder} holds parts made with other options ({', '.join(differing)}: "
                f"see {_MANIFEST} there); choose another folder, or remove this one"
            )

    def names(self) -> set[str]:
        filesystem, path = filesystem_of(self.folder)
        try:
            return set(map(posixpath.basename, retried(lambda: filesystem.ls(path, detail=False))))
        except FileNotFoundError:
            return set()

    def output(self, name: str) -> contextlib.AbstractContextManager[BinaryIO]:
        return output_file(f"{self.folder}/{name}", self.prefix)

    def summary_of(self, name: str) -> tuple[Summary | None, int]:
        """With the number of the reader that made the part."""
        fields = self._read(f"{_NOTES}/{name}.json")
        if fields is None:
            return None, 0
        reader = fields.pop("reader", 1)
        fields["problems"] = [Problem(*each) for each in fields["problems"]]
        return Summary(**fields), reader

    def write_summary(self, name: str, summary: Summary) -> None:
        self._write(f"{_NOTES}/{name}.json", vars(summary) | {"reader": _READER})

    def remove(self, name: str) -> None:
        filesystem, path = filesystem_of(self.folder)
        with contextlib.suppress(FileNotFoundError):
            retried(lambda: filesystem.rm_file(f"{path}/{name}"))

    def remove_temporaries(self) -> None:
        """Those that this run's workers left when they died, and those of runs long dead."""
        filesystem, folder = filesystem_of(self.folder)
        for path in retried(lambda: filesystem.find(folder)):
            name = posixpath.basename(path)
            # Not every file system knows a file's age, and another run may finish the file now.
            with contextlib.suppress(FileNotFoundError, NotImplementedError):
                if name.startswith(self.prefix) or (
                    name.startswith(TEMPORARY_PREFIX)
                    and time.time() - filesystem.modified(path).timestamp() > _SECONDS_UNTIL_STALE
                ):
                    filesystem.rm_file(path)

    def _write(self, name: str, value: object) -> None:
        def write() -> None:
            with self.output(name) as file:
                file.write(json.dumps(value, indent=1).encode())

        retried(write)

    def _read(self, name: str) -> dict[str, Any] | None:
        filesystem, path = filesystem_of(self.folder)
        try:
            return dict(json.loads(retried(lambda: filesystem.cat_file(f"{path}/{name}"))))
        except FileNotFoundError:
            return None
        except (TypeError, ValueError) as error:
            raise ValueError(f"{self.folder}/{name} is damaged: {error}") from None
