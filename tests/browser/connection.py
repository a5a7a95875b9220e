"""A slow connection, whose delay a test controls."""

_IDLE = bytes([74, 0])  # a run's last message


class Connection:
    """Passes the server's messages to a page, or keeps them back while it is `held`."""

    def __init__(self):
        self.held, self.waiting = False, []

    def attach(self, page):
        self.page = page
        page.route_web_socket("**/stream", self._connect)

    def _connect(self, socket):
        self._socket = socket
        socket.connect_to_server().on_message(self._receive)

    def _receive(self, message):
        (self.waiting.append if self.held else self._socket.send)(message)

    def take_answer(self):
        """The messages of the run under way, once it has ended."""
        while self.waiting[-1:] != [_IDLE]:
            self.page.wait_for_timeout(50)
        answer, self.waiting = self.waiting, []
        return answer

    def deliver(self, messages):
        for message in messages:
            self._socket.send(message)

    def release(self):
        while self.waiting:  # more can come meanwhile
            self._socket.send(self.waiting.pop(0))
        self.held = False
