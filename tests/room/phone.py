"""What a phone says to the server, without a browser."""

import json
import secrets
from http.client import HTTPConnection
from itertools import count
from urllib.parse import urlsplit


class Phone:
    def __init__(self, join_link):
        address = urlsplit(join_link)
        self.connection, self.path = HTTPConnection(address.netloc, timeout=30), address.path
        self.token, self.stamps, self.status = secrets.token_hex(16), count(1), 0

    def send(self, method, path, body=None):
        try:
            self.connection.request(method, self.path + path, body)
            response = self.connection.getresponse()
            self.status = response.status
            return response.read().decode()
        except BaseException:
            self.connection.close()  # the next request opens it again
            raise

    def ask(self, action="sync", **message):
        body = json.dumps({"token": self.token, **message}).encode()
        return json.loads(self.send("POST", f"/{action}", body))

    def join(self, name, ratings=()):
        answer = self.ask(name=name)
        return self.rate(dict(enumerate(ratings))) if ratings else answer

    def rate(self, ratings):
        return self.ask(taps=[(item, value, next(self.stamps)) for item, value in ratings.items()])
