"""Waiting for something that another process does."""

import time


def eventually(condition, timeout=30):
    """Poll until `condition()` is true, and return its value."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {timeout} s"
        time.sleep(0.01)
    return value
