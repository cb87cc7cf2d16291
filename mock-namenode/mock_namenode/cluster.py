"""A NameNode and its DataNodes, and a test's handle on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from . import datanode, namenode
from .hdfs.namespace import DataNodeInfo, Namespace
from .hdfs.tree import Mode, make_directories
from .listener import HOST, Listener
from .messages import Request, Role
from .script import Action, Fault, Script, Selector
from .settings import Settings


class MockCluster:
    """Serves from construction until `stop`, or the end of a `with` block."""

    def __init__(
        self, settings: Settings | None = None, *, port: int = 0, datanodes: int = 1
    ) -> None:
        self.settings = settings or Settings()
        self._fs = Namespace(self.settings)
        self._script = Script()
        self.namenode = Listener(
            "namenode", self._script.around(partial(namenode.serve, self._fs)), port
        )
        self.namenode.up()
        self.datanodes: list[Listener] = []
        for _ in range(datanodes):
            self.add_datanode()

    def __enter__(self) -> "MockCluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        return f"http://{self.namenode.address}"

    @property
    def rpc_address(self) -> str:
        """For config files and redirects. The mock does not listen there."""
        return self._fs.rpc_address

    def stop(self) -> None:
        for listener in (self.namenode, *self.datanodes):
            listener.close()
        self.clear_faults()

    def add_datanode(self) -> None:
        listener = Listener("datanode", self._script.around(partial(datanode.serve, self._fs)))
        listener.up()
        self._fs.datanodes.append(DataNodeInfo(HOST, listener.port, len(self.datanodes)))
        self.datanodes.append(listener)

    def make_zone(self, path: str) -> None:
        """Make a new directory an encryption zone, which WebHDFS has no operation for."""
        with self._fs.locked():
            place = self._fs.resolve(self._fs.user(self.settings.superuser), path, "create")
            make_directories(place, Mode(0o755, 0o755)).is_zone = True

    def fault(
        self,
        *actions: Action,
        role: Role | None = None,
        op: str | None = None,
        path: str | None = None,
        nth: int = 1,
        times: int | None = 1,
    ) -> Fault:
        """Strike `times` matching requests (None: all), starting at the `nth` from now."""
        fault = Fault(actions, Selector(role, op, path), nth, times)
        self._script.faults.append(fault)
        return fault

    def clear_faults(self) -> None:
        for fault in self._script.faults:
            fault.cancel()

    @contextmanager
    def outage(self) -> Iterator[None]:
        """Drop every connection, and refuse new ones until the block ends."""
        listeners = (self.namenode, *self.datanodes)
        for listener in listeners:
            listener.down()
        try:
            yield
        finally:
            for listener in reversed(listeners):  # a redirect must find its DataNode
                listener.up()

    def requests(
        self, *, role: Role | None = None, op: str | None = None, path: str | None = None
    ) -> list[Request]:
        """The matching requests, in order of arrival."""
        return list(filter(Selector(role, op, path).matches, self._script.log))

    def clear_requests(self) -> None:
        self._script.log.clear()
