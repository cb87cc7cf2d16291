"""The right to write a file, and getting it back from a writer that is gone."""

import itertools
import time

from ..errors import RemoteError
from ..settings import Settings
from .inodes import File, Lease, now_ms

CLIENT_HOST = "127.0.0.1"


class Leases:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._clients = (f"DFSClient_NONMAPREDUCE_{number}_1" for number in itertools.count(1))
        self._recovering: list[tuple[File, Lease]] = []

    def grant(self, file: File) -> Lease:
        file.lease = Lease(next(self._clients), file.length)
        return file.lease

    def check_free(self, file: File, purpose: str) -> None:
        """Return if the file is closed. Asking is what starts recovery after the soft limit."""
        lease = file.lease
        if not lease:
            return
        failed = (
            f"Failed to {purpose} {file.path} for {next(self._clients)} on {CLIENT_HOST} because"
        )
        if lease.recovering_since is not None:
            raise RemoteError(
                "RecoveryInProgressException",
                f"{failed} another recovery is in progress by {lease.holder} on {CLIENT_HOST}",
            )
        if not self._has_expired(lease):
            raise RemoteError(
                "AlreadyBeingCreatedException",
                f"{failed} this file lease is currently owned by {lease.holder} on {CLIENT_HOST}",
            )
        if not file.blocks:  # there is no block to ask the DataNodes about
            release(file)
            return
        self.start_recovery(file, lease)
        raise RemoteError(
            "RecoveryInProgressException",
            f"{failed} lease recovery is in progress. Try again later.",
        )

    def start_recovery(self, file: File, lease: Lease) -> None:
        lease.recovering_since = time.monotonic()
        self._recovering.append((file, lease))

    def finish_recoveries(self, now: float) -> None:
        while self._recovering:
            file, lease = self._recovering[0]
            if now - (lease.recovering_since or 0) < self._settings.recovery_time:
                return
            if lease.truncate_to is not None:
                file.cut(lease.truncate_to)
            release(file)
            self._recovering.pop(0)

    def _has_expired(self, lease: Lease) -> bool:
        if lease.lapsed_at is None:
            return False
        return time.monotonic() - lease.lapsed_at >= self._settings.lease_soft_limit


def release(file: File) -> None:
    file.lease = None
    file.mtime = now_ms()
