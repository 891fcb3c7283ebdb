"""Builds programs on the C core alone, under AddressSanitizer and UBSan.

CC names the compiler. For another processor, TAGLOOM_TEST_EMULATOR is the command that runs its
programs; sanitizers are then left out.
"""

import fcntl
import functools
import hashlib
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support import ROOT

CORE = ROOT / "core"
COMPILER = tuple(shlex.split(os.environ.get("CC", "cc")))
EMULATOR = tuple(shlex.split(os.environ.get("TAGLOOM_TEST_EMULATOR", "")))
SANITIZERS = () if EMULATOR else ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
FLAGS = ("-std=c11", "-O1", "-g", "-Wall", "-Wextra", "-Werror")
TABLE_INPUTS = [
    CORE / "generate_tables.py",
    ROOT / "src" / "tagloom" / "_vocabulary.py",
    ROOT / "src" / "tagloom" / "_error_codes.py",
]


def _run(*command):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def _is_stale(target, sources):
    return not target.exists() or any(s.stat().st_mtime > target.stat().st_mtime for s in sources)


@functools.cache
def build(*sources, compiler=COMPILER, flags=SANITIZERS, without=()):
    """Links C files, given from the project's root, with the core, and returns the command that
    runs the program. `without` names files of the core that they replace."""
    folder = (
        ROOT
        / "build"
        / f"native-{hashlib.sha256(repr((compiler, flags)).encode()).hexdigest()[:8]}"
    )
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run in several processes.
        return _build_in(folder, sources, compiler, flags, without)


def _build_in(folder, sources, compiler, flags, without):
    tables = [folder / "tables.h", folder / "tables.c"]
    if _is_stale(tables[0], TABLE_INPUTS):
        _run(sys.executable, *TABLE_INPUTS, *tables)
    headers = [tables[0], *CORE.rglob("*.h"), *CORE.rglob("*.inc"), *ROOT.glob("fuzz/*.h")]
    command = (*compiler, *FLAGS, *flags, f"-I{CORE}", f"-I{folder}")

    def compile_file(source):
        target = folder / f"{source.parent.name}-{source.stem}.o"
        if _is_stale(target, [source, *headers]):
            _run(*command, "-c", source, "-o", target)
        return target

    left_out = [ROOT / name for name in without]
    core = [c for c in CORE.glob("*/*.c") if c.parent.name != "tests" and c not in left_out]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_file, [tables[1], *core, *(ROOT / s for s in sources)]))
    program = folder / (ROOT / sources[0]).stem
    if _is_stale(program, objects):
        _run(*command, *objects, "-lm", "-o", program)
    return (*EMULATOR, str(program))
