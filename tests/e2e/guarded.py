"""A node that has credentials, and its callers."""

import base64
import copy
from itertools import count

from node import Node, eventually, run_program

NAME_NUMBERS = count(1)


def encoded(name, secret):
    return base64.b64encode(f"{name}:{secret}".encode()).decode()


class GuardedNode(Node):
    """Its own requests are those of an admin. `sending` and `caller` give the same node as someone else sees it."""

    def __init__(self, home, *options, **more):
        super().__init__(home, *options, **more)
        self.token = self.create_credential("root", "--scope", "admin")
        self.authorization = f"Bearer {self.token}"

    def credential(self, *arguments, piped=""):
        return run_program("credential", *arguments, "--data-dir", self.data, piped=piped)

    def create_credential(self, name, *options, password=None):
        """Gives its token, if it has one."""
        made = self.credential("create", name, *options, *(["--password"] if password else []), piped=password or "")
        assert made.returncode == 0, made.stderr
        return made.stdout.strip()

    def request(self, method, target, body=None, headers=None):
        own = {"Authorization": self.authorization} if self.authorization else {}
        return super().request(method, target, body, own | (headers or {}))

    def sending(self, authorization):
        view = copy.copy(self)
        view.authorization = authorization
        return view

    def is_admitted(self):
        return self.request("GET", "/").status == 200

    def caller(self, scopes, indexes="*", name=None):
        """Makes a credential, and waits for the node to know it."""
        token = self.create_credential(name or f"caller-{next(NAME_NUMBERS)}", "--scope", scopes, "--index", indexes)
        view = self.sending(f"Bearer {token}")
        view.token = token
        eventually(view.is_admitted)
        return view
