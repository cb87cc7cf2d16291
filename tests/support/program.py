"""Runs the program under test."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .kerberos import login_env

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WHDFS_BUILD", REPOSITORY / "build")).resolve()

SANITIZER_STATUS = 86
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
    "LSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
    "TSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:die_after_fork=0",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1",
}


@dataclass
class Result:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self):
        return self.stdout.decode(errors="replace")

    @property
    def err(self):
        return self.stderr.decode(errors="replace")


class Program:
    """A command with a fixed environment; `env` adds to it, and a value of None removes."""

    def __init__(self, command, env, cwd):
        self.command = command
        self.env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TZ": "UTC"}
        self.env |= _SANITIZER_OPTIONS | env
        self.cwd = cwd
        self._started = []

    def __call__(self, *args, stdin=b"", env=None, cwd=None, status=0):
        """Run to the end, and check the exit status unless `status` is None."""
        __tracebackhide__ = True
        return self.finish(self.start(*args, env=env, cwd=cwd), stdin=stdin, status=status)

    def start(self, *args, env=None, cwd=None, **popen):
        """A Popen, with pipes unless `popen` says otherwise, that is killed when the test ends."""
        merged = self.env | (env or {})
        merged = login_env(merged) | merged
        process = subprocess.Popen(
            [*self.command, *(arg if isinstance(arg, bytes) else str(arg) for arg in args)],
            env={name: str(value) for name, value in merged.items() if value is not None},
            cwd=cwd or self.cwd,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | popen,
        )
        self._started.append(process)
        return process

    def finish(self, process, stdin=b"", status=0):
        """Send a started process the rest of its input, and wait for its Result."""
        __tracebackhide__ = True
        if process.stdin and process.stdin.closed:
            process.stdin = None  # communicate() would flush it
        stdout, stderr = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin)
        self._started.remove(process)
        result = Result(process.returncode, stdout or b"", stderr or b"")
        report = f"{process.args} exited with {result.status}\n{result.err}"
        assert result.status != SANITIZER_STATUS, f"sanitizer report: {report}"
        assert status in (None, result.status), f"expected status {status}, but {report}"
        return result

    def close(self):
        for process in self._started:
            process.kill()
        for process in self._started.copy():
            for name in ("stdout", "stderr"):
                if (pipe := getattr(process, name)) and pipe.closed:
                    setattr(process, name, None)
            self.finish(process, status=None)
