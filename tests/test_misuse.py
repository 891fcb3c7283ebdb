"""No sequence of Python calls can crash the process."""

import subprocess
import sys

import pytest

import misuse


@pytest.mark.parametrize("scenario", misuse.SCENARIOS)
def test_misuse_raises_and_never_crashes(scenario):
    # Development mode poisons freed memory, and prints the Python stack of a crash.
    command = [sys.executable, "-X", "dev", misuse.__file__, scenario]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr  # from a thread, or an exception that was swallowed
    returned, raised = map(int, result.stdout.split())
    assert min(returned, raised) > 100
