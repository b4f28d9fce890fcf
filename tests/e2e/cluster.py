"""Nodes on loopback that form a cluster, and wires between them that can be cut."""

import select
import shutil
import socket
import socketserver
import threading
from contextlib import ExitStack, suppress
from itertools import count

from node import Node, eventually, free_port


class Wire(socketserver.ThreadingTCPServer):
    """Passes connections on to a port. While it is cut, nothing crosses and nothing is refused, as in a partition."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.upstream, self.port = port, self.server_address[1]
        self.whole, self.closed = threading.Event(), False
        self.whole.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.closed = True
        self.whole.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, near, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.upstream)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self.closed:
                for end in select.select([near, far], [], [], 0.2)[0]:
                    self.whole.wait()
                    if not (piece := end.recv(1 << 16)):
                        return
                    (far if end is near else near).sendall(piece)


class Member(Node):
    def __init__(self, home, storage, *options, environment=None):
        self.id, self.cluster_port = home.name, free_port()
        cluster = ["--storage", storage, "--cluster-listen", f"127.0.0.1:{self.cluster_port}"]
        settings = {"MILLRACE_NODE_ID": self.id, "MILLRACE_DRAIN_DELAY": "200ms", "MILLRACE_SPREAD_DOCUMENTS": "1"}
        super().__init__(home, *cluster, *options, environment=settings | (environment or {}))

    def states(self):
        return {node["node_id"]: node["state"] for node in self.view()["nodes"]}

    def view(self):
        return self.request("GET", "/api/v1/cluster").json

    def wipe(self):
        """It comes back as a node that nobody has heard of."""
        shutil.rmtree(self.data)
        self.id = self.environment["MILLRACE_NODE_ID"] = f"{self.id}-again"


class Cluster(Node):
    """Stands for one node, and sends each request to the next of its own."""

    def __init__(self, home, storage=None, *options, names="abc", environment=None):
        storage = storage or f"file://{home}/shared"
        self.nodes = [Member(home / name, storage, *options, environment=environment) for name in names]
        self.turns = count()

    def __enter__(self):
        with ExitStack() as stack:
            for node in self.nodes:
                node.launch()
                stack.callback(node.kill)
            self.await_whole()
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self.stack.close()

    def __iter__(self):
        return iter(self.nodes)

    def await_whole(self):
        def sees_all(node):
            return node.is_ready() and all(node.states().get(other.id) == "ready" for other in self)

        eventually(lambda: all(map(sees_all, self)))

    def connect(self):
        return self.nodes[next(self.turns) % len(self.nodes)].connect()

    def log(self):
        return "".join(node.log() for node in self)

    def runner_of(self, duty, name):
        """The nodes whose homes, shards or sources have the name."""
        ids = [node["node_id"] for node in self.nodes[0].view()["nodes"] if name in node[duty]]
        return [node for node in self if node.id in ids]
