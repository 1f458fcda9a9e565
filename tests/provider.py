"""An embedding service like OpenAI's on loopback, which can be told to be slow, to fail or to answer wrongly."""

import json
import re
import threading
import time
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "key-of-the-test-provider"
SYNONYMS = {"automobile": "car", "physician": "doctor"}


def vector(text, dimension):
    """A bag of words, not of unit length."""
    numbers = [0.01] * dimension
    for word in re.findall(r"\w+", text.lower()):
        numbers[zlib.crc32(SYNONYMS.get(word, word).encode()) % dimension] += 3
    return numbers


class Provider(ThreadingHTTPServer):
    dimension = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.open = threading.Event()
        """While it is clear, no call is answered."""
        self.reset()

    def reset(self):
        self.calls, self.times = [], []
        self.script = []
        """The status, headers and body of the next answers."""
        self.answering = None
        """A function from a call's texts to an answer, or to None for the usual one."""
        self.paid = []
        """The texts that it has given vectors for."""
        self.open.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.open.set()
        self.shutdown()
        self.server_close()

    def answer(self, path, authorization, call):
        self.calls.append(call)
        self.times.append(time.monotonic())
        self.open.wait()
        if self.script:
            return self.script.pop(0)
        if self.answering and (answer := self.answering(call["input"])):
            return answer
        if (path, authorization) != ("/v1/embeddings", f"Bearer {KEY}"):
            return 401, {}, {"error": f"Incorrect key: {authorization}"}
        self.paid += call["input"]
        size = call.get("dimensions", self.dimension)
        data = [{"index": index, "embedding": vector(text, size)} for index, text in enumerate(call["input"])]
        return 200, {}, {"data": data[::-1], "usage": {"total_tokens": 10 * len(data)}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.last_headers = self.headers
        status, headers, body = self.server.answer(self.path, self.headers["Authorization"], call)
        content = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(content))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
