"""Runs fuzz targets under AddressSanitizer and UBSan: python -m fuzz [TARGET ...] --seconds 600"""

import argparse
import math
import re
import resource
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from fuzz import targets

# Tracing comparisons costs most of the time, and the dictionary has the words that it would find.
FLAGS = (
    "-fsanitize=fuzzer,address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-sanitize-coverage=trace-cmp",
)
LONGEST_ROUND = 120


def processor_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(name, seconds):
    """Whether a target lasts for so much processor time without a finding."""
    corpus = targets.WORK / name
    command = [
        *targets.build(name, compiler=("clang",), flags=FLAGS),
        f"-dict={targets.write_dictionary(targets.WORK / 'dictionary')}",
        f"-artifact_prefix={corpus}-",
        *("-max_len=2048", "-timeout=60", "-print_final_stats=1", str(corpus)),
    ]
    targets.write_seeds(corpus, 300)
    start, spent, executions = processor_time(), 0, 0
    # libFuzzer goes by the clock, so on a busy machine it takes several rounds.
    while spent < seconds:
        limit = f"-max_total_time={min(math.ceil(seconds - spent), LONGEST_ROUND)}"
        result = subprocess.run([*command, limit], stderr=subprocess.PIPE, errors="replace")
        if result.returncode:
            print(re.sub(r"(?m)^(#\d|0x|\t).*\n", "", result.stderr), file=sys.stderr)
            print(f"{name}: FAILED; once it is fixed, keep the input in fuzz/findings", flush=True)
            return False
        spent = processor_time() - start
        executions += int(re.findall(r"number_of_executed_units: (\d+)", result.stderr)[-1])
        edges = re.findall(r"cov: (\d+)", result.stderr)[-1]
        print(f"{name}: {spent:.0f} CPU seconds, {executions:,} inputs, {edges} edges", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TARGET", help=", ".join(targets.TARGETS))
    parser.add_argument("--seconds", type=float, default=600, help="of processor time for each")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in targets.TARGETS]:
        parser.error(f"no target is called {unknown[0]}; try {', '.join(targets.TARGETS)}")
    passed = [fuzz(name, args.seconds) for name in args.names or targets.TARGETS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
