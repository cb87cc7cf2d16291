"""An unreliable link to real Hadoop, for the faults whose outcome the server decides."""

import re
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

RELAY_FAULTS = ["reply lost", "request cut", "lease held", "late", "bit flipped"]


class Relay(socketserver.ThreadingTCPServer):
    """Carries both hops, one request to a connection, and spoils the one that `arm` chose."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, namenode_url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.namenode_port = urlsplit(namenode_url).port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.lock = threading.Lock()
        self.parked = []
        self.arm(None, 0)
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def arm(self, fault, nth):
        self.fault, self.countdown = fault, nth

    def each_request(self, fault):
        """Yields n, with the fault armed at the nth request, until a run ends before it."""
        n = 0
        while n == 0 or self.countdown <= 0:
            n += 1
            self.arm(fault, n)
            yield n
        assert n > 2, "the command made hardly any requests"

    def release(self):
        """Deliver late requests, and let go of held leases."""
        while self.parked:
            self.parked.pop()()

    def close(self):
        self.release()
        self.shutdown()
        self.server_close()


def _exchange(port, request):
    reply = b""
    with socket.create_connection(("127.0.0.1", port)) as server, suppress(ConnectionError):
        server.sendall(request)
        while piece := server.recv(1 << 16):
            reply += piece
    return reply


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        relay = self.server
        head = b"".join(iter(lambda: self.rfile.readline().strip(b"\r\n") + b"\r\n", b"\r\n"))
        length = re.search(rb"Content-Length: (\d+)", head)
        body = self.rfile.read(int(length[1])) if length else b""
        datanode = re.search(rb" /(\d+)/webhdfs", head)
        port = int(datanode[1]) if datanode else relay.namenode_port
        head = re.sub(rb" /\d+/webhdfs", b" /webhdfs", head) + b"Connection: close\r\n\r\n"
        with relay.lock:
            relay.countdown -= 1
            fault = relay.fault if relay.countdown == 0 else None

        if fault == "late":
            relay.parked.append(lambda: _exchange(port, head + body))
        elif fault in ("request cut", "lease held") and body:
            self._send_part(port, head + body[: len(body) // 3], hold=fault == "lease held")
        elif fault in (None, "bit flipped"):
            if fault and body:
                body = bytes([body[0] ^ 1]) + body[1:]
            location = rb"Location: " + relay.url.encode() + rb"/\1"
            reply = _exchange(port, head + body)
            self.wfile.write(re.sub(rb"Location: http://[^:]+:(\d+)", location, reply, count=1))
        else:
            _exchange(port, head + body)

    def _send_part(self, port, data, hold):
        server = socket.create_connection(("127.0.0.1", port))
        server.sendall(data)
        server.recv(100)  # "100 Continue": the DataNode is opening the file
        if hold:
            self.server.parked.append(server.close)
        else:
            server.close()
