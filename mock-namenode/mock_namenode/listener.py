"""One HTTP port: sockets and framing, and nothing about HDFS."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from .messages import Body, HangUp, Reply, Request, Role

HOST = "127.0.0.1"
_READ_SIZE = 256 * 1024
_MAX_CHUNK_LINE = 4096

Serve = Callable[[Request, Body], Reply]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "_Server"

    def handle(self) -> None:
        with suppress(HangUp, ConnectionError):
            super().handle()

    def handle_expect_100(self) -> bool:
        return self.server.role == "datanode" or super().handle_expect_100()

    def log_message(self, *_: object) -> None:
        pass

    def _exchange(self) -> None:
        request = Request(
            role=self.server.role,
            method=self.command,
            target=self.path,
            headers={name.lower(): value for name, value in self.headers.items()},
            port=self.server.port,
            client_port=self.client_address[1],
        )
        if request.role == "datanode":
            self.close_connection = True
            if request.method in ("PUT", "POST"):
                super().handle_expect_100()  # asked for or not

        body = self._body(request)
        reply = self.server.serve(request, body)
        if not self.close_connection:
            for _ in body:  # the next request starts after it
                pass
        request.status = reply.status
        self._send(reply)

    do_GET = do_PUT = do_POST = do_DELETE = _exchange  # noqa: N815

    def _send(self, reply: Reply) -> None:
        self.send_response_only(reply.status)
        for name, value in {"Content-Length": str(len(reply.body)), **reply.headers}.items():
            self.send_header(name, value)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(memoryview(reply.body)[: reply.cut_at])
        if reply.cut_at is not None:
            raise HangUp

    def _body(self, request: Request) -> Body:
        chunked = request.headers.get("transfer-encoding", "").lower() == "chunked"
        length = int(request.headers.get("content-length", 0))
        try:
            for piece in self._read_chunks() if chunked else self._read(length):
                request.body_length += len(piece)
                yield piece
        except ConnectionError as error:
            raise HangUp from error

    def _read(self, length: int) -> Body:
        while length > 0:
            piece = self.rfile.read1(min(length, _READ_SIZE))
            if not piece:
                raise HangUp
            length -= len(piece)
            yield piece

    def _read_line(self) -> bytes:
        line = self.rfile.readline(_MAX_CHUNK_LINE)
        if not line.endswith(b"\n"):
            raise HangUp
        return line

    def _read_chunks(self) -> Body:
        while True:
            try:
                size = int(self._read_line().partition(b";")[0], 16)
            except ValueError:
                return  # a DataNode takes broken framing for the end of the body
            yield from self._read(size)
            self._read_line()
            if size == 0:
                return


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, role: Role, serve: Serve, port: int) -> None:
        super().__init__((HOST, port), _Handler, bind_and_activate=False)
        try:
            self.server_bind()
        except (OSError, OverflowError):
            self.server_close()
            raise
        self.role = role
        self.serve = serve
        self.port: int = self.socket.getsockname()[1]
        self.connections: set[socket.socket] = set()

    def get_request(self) -> tuple[socket.socket, object]:
        connection, address = super().get_request()
        self.connections.add(connection)
        return connection, address

    def close_request(self, request: socket.socket | tuple[bytes, socket.socket]) -> None:
        self.connections -= {request}
        super().close_request(request)


class Listener:
    """A port that stays reserved while it is down, so that it can come back."""

    def __init__(self, role: Role, serve: Serve, port: int = 0) -> None:
        self._server = _Server(role, serve, port)
        self._thread: threading.Thread | None = None
        self._stopping = False
        self.port = self._server.port

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"

    def up(self) -> None:
        if self._thread:
            return
        self._server.server_activate()
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def down(self) -> None:
        """Drop every connection and refuse new ones."""
        self.close()
        self._server = _Server(self._server.role, self._server.serve, self.port)

    def close(self) -> None:
        if self._thread:
            # socketserver's own shutdown() waits for a poll; a connection wakes the thread now.
            self._stopping = True
            socket.create_connection((HOST, self.port)).close()
            self._thread.join()
            self._thread = None
        self._server.server_close()
        for connection in self._server.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        while not self._stopping:
            self._server.handle_request()
