"""The wall time and peak memory of a whole command, with its children."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

POPBIAS = [sys.executable, "-m", "popbias"]


def python(code):
    return [sys.executable, "-c", code]


def measure(command, folder, *, cache=None, fails=False, **variables):
    """Seconds and GiB. The cache of results starts empty, unless `cache` names one."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as output:
        environment = os.environ | {"POPBIAS_CACHE": str(cache or empty), **variables}
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired):
                code = process.wait(0.2)
                break
        taken = time.perf_counter() - start
        if bool(code) != fails:
            output.seek(0)
            raise subprocess.SubprocessError(
                f"{command} ended with {code}: {output.read()[-2000:]}"
            )
    return taken, peak / 2**30
