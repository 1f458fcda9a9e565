"""A TCP relay between two network namespaces, which can delay what passes and report each round trip."""

import asyncio
import selectors
import socket
import threading
from contextlib import suppress

from tests.stack import Running


class Relay(Running):
    """Listens on `address` of the host `near`, and connects to `target` from `far`. None is the machine's own network.

    `observer(client_address)` gives a function for each connection. It is called with each piece that the client
    sends, and with whether that piece begins a round trip: whether the client has had an answer since its last.
    """

    def __init__(self, near, address, far, target, observer=lambda client: lambda data, begins: None):
        self._near, self._address, self._far, self._target, self._observer = near, address, far, target, observer
        self.delay = 0.0
        """The seconds added to a round trip, half in each direction."""

    def _start(self):
        self._listener = self._cleanup.enter_context(_socket_on(self._near))
        self._listener.bind((self._address, 0))
        self._listener.listen(128)
        self.address, self.port = self._listener.getsockname()
        # epoll would round each wait up to a whole millisecond.
        loop, stopping = asyncio.SelectorEventLoop(selectors.SelectSelector()), asyncio.Event()

        def run():
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(self._serve(stopping))

        thread = threading.Thread(target=run, name="relay", daemon=True)
        thread.start()
        self._cleanup.callback(thread.join)
        self._cleanup.callback(loop.call_soon_threadsafe, stopping.set)

    async def _serve(self, stopping):
        server = await asyncio.start_server(self._connect, sock=self._listener)
        await stopping.wait()
        server.close()

    async def _connect(self, from_client, to_client):
        observe, answered = self._observer(to_client.get_extra_info("peername")[0]), True

        def request(data):
            nonlocal answered
            observe(data, answered)
            answered = False

        def answer(_data):
            nonlocal answered
            answered = True

        with _socket_on(self._far) as onward, suppress(OSError, asyncio.CancelledError):
            onward.setblocking(False)
            try:
                await asyncio.get_running_loop().sock_connect(onward, self._target)
                from_server, to_server = await asyncio.open_connection(sock=onward)
                await asyncio.gather(
                    self._pass_on(from_client, to_server, on_arrival=request),
                    self._pass_on(from_server, to_client, on_delivery=answer),
                )
            finally:
                to_client.close()

    async def _pass_on(self, reader, writer, on_arrival=lambda data: None, on_delivery=lambda data: None):
        loop, last_due = asyncio.get_running_loop(), 0

        def deliver(data):
            if not writer.is_closing():
                writer.write(data)
                on_delivery(data)

        try:
            with suppress(OSError):
                while data := await reader.read(1 << 20):
                    on_arrival(data)
                    # Strictly later than the last piece, even if the delay has just been lowered.
                    last_due = max(loop.time() + self.delay / 2, last_due + 1e-6)
                    loop.call_at(last_due, deliver, data)
            await asyncio.sleep(max(last_due - loop.time(), 0) + 0.001)
        finally:
            writer.close()


def _socket_on(host):
    made = host.socket() if host else socket.socket()
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made
