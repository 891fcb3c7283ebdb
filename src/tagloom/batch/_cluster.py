"""Running a job on Dask, into a folder with one part for each input file.

The folder also holds `_tagloom/job.json`, which says how its parts were made, and beside that each
part's summary. A summary is written before its part, so a part is finished once it has its name.
"""

import contextlib
import dataclasses
import hashlib
import json
import posixpath
import re
from collections.abc import Callable
from typing import Any

from tagloom._extras import require
from tagloom._io.atomic import TEMPORARY_PREFIX
from tagloom._limits import Limits
from tagloom.batch._files import (
    STANDARD_INPUT,
    InputFile,
    absolute,
    filesystem_of,
    output_file,
)
from tagloom.batch._formats import FORMAT_VERSION
from tagloom.batch._job import Job, Problem, Summary, UnreadableError
from tagloom.links import UrlNormalizer

_NOTES = "_tagloom"
_MANIFEST = f"{_NOTES}/job.json"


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
    # The workers have working directories of their own.
    parts = _Parts(absolute(folder).rstrip("/"))
    files = [dataclasses.replace(file, location=absolute(file.location)) for file in files]
    with contextlib.ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        parts.claim(job, options)
        finished, running = parts.names(), {}
        for file in files:
            name = _part_name(file) + job.format.suffix
            earlier = parts.summary_of(name) if name in finished else None
            if earlier is not None and earlier.bytes_read == file.size:
                summary._add(dataclasses.replace(earlier, reused=1))
                continue
            if name in finished:
                parts.remove(name)
            running[client.submit(_write_part, job, file, parts.folder, name, pure=False)] = file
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
    parts.remove_temporaries()


def _manifest(job: Job, options: dict[str, Any]) -> dict[str, Any]:
    columns = job.format.columns
    manifest = {
        "version": FORMAT_VERSION,
        "format": job.format.suffix,
        "columns": columns and [(name, _type_name(kind)) for name, kind in columns.items()],
        "content_types": job.content_types,
        **options,
    }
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
    digest = hashlib.sha256(ascii((file.location, file.url)).encode()).hexdigest()
    stem = re.sub(r"[^A-Za-z0-9-]+", "_", posixpath.basename(file.location).partition(".")[0])
    return f"part-{stem[:80]}-{digest[:20]}"


def _write_part(job: Job, file: InputFile, folder: str, name: str) -> Summary:
    summary = Summary()
    with contextlib.suppress(UnreadableError), output_file(f"{folder}/{name}") as part:
        with job.format.writer(part) as writer:
            writer.write(job.rows(file, summary))
        _write_json(f"{folder}/{_NOTES}/{name}.json", vars(summary))
    return summary


def _write_json(location: str, value: object) -> None:
    with output_file(location) as file:
        file.write(json.dumps(value, indent=1).encode())


class _Parts:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._filesystem, self._path = filesystem_of(folder)

    def claim(self, job: Job, options: dict[str, Any]) -> None:
        """Marks the folder as this job's, unless it holds anything else."""
        manifest = _manifest(job, options)
        if self._filesystem.isfile(self._path):
            raise ValueError(f"{self.folder} is a file, but a cluster writes a folder of parts")
        self._filesystem.makedirs(f"{self._path}/{_NOTES}", exist_ok=True)
        earlier = self._read(_MANIFEST)
        if earlier is None:
            if any(not name.startswith((".", "_")) for name in self.names()):
                raise ValueError(f"{self.folder} holds files of unknown origin; choose another")
            _write_json(f"{self.folder}/{_MANIFEST}", manifest)
        elif earlier.get("version") != FORMAT_VERSION:
            raise ValueError(
                f"{self.folder} is of version {earlier.get('version')!r}, and this release reads "
                f"version {FORMAT_VERSION}"
            )
        elif earlier != manifest:
            differing = _differing(earlier, manifest)
            raise ValueError(
                f"{self.folder} holds parts made with other options ({', '.join(differing)}: "
                f"see {_MANIFEST} there); choose another folder, or remove this one"
            )

    def names(self) -> set[str]:
        self._filesystem.invalidate_cache()
        paths = (
            self._filesystem.ls(self._path, detail=False)
            if self._filesystem.exists(self._path)
            else []
        )
        return set(map(posixpath.basename, paths))

    def summary_of(self, name: str) -> Summary | None:
        fields = self._read(f"{_NOTES}/{name}.json")
        if fields is None:
            return None
        fields["problems"] = [Problem(*each) for each in fields["problems"]]
        return Summary(**fields)

    def remove(self, name: str) -> None:
        self._filesystem.rm_file(f"{self._path}/{name}")

    def remove_temporaries(self) -> None:
        """Those that workers left when they died."""
        for path in self._filesystem.find(self._path):
            if posixpath.basename(path).startswith(TEMPORARY_PREFIX):
                with contextlib.suppress(FileNotFoundError):
                    self._filesystem.rm_file(path)

    def _read(self, name: str) -> dict[str, Any] | None:
        try:
            return dict(json.loads(self._filesystem.cat_file(f"{self._path}/{name}")))
        except FileNotFoundError:
            return None
        except (TypeError, ValueError) as error:
            raise ValueError(f"{self.folder}/{name} is damaged: {error}") from None
