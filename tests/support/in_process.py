"""The command line and users' scripts, run in the test's process: hundreds of runs stay quick."""

import io
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest import mock

from agentkit.cli.main import main
from agentkit.cli.output import console


def _captured(program, arguments, stdin):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2))
    given = {"argv": [*map(str, arguments)], "stdin": io.TextIOWrapper(io.BytesIO(stdin))}
    code = 0
    with mock.patch.multiple(sys, **given), redirect_stdout(out), redirect_stderr(err):
        try:
            program()
        except SystemExit as ending:
            code = ending.code
    console.cache_clear()
    return CompletedProcess(arguments, code, *(s.detach().getvalue().decode() for s in (out, err)))


def command(*arguments, stdin=b"", code=0):
    """Runs `agentkit`, checks its exit code, and gives its output as text."""
    done = _captured(main, ["agentkit", *arguments], stdin)
    assert done.returncode == code, done.stderr
    return done


def script(path, *arguments):
    return _captured(
        lambda: runpy.run_path(str(path), run_name="__main__"), [path, *arguments], b""
    )
