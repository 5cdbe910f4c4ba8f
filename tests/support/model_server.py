"""A scripted Chat Completions server on loopback."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pydantic import BaseModel

from harness.cache import Cache
from harness.models.settings import ModelSettings


@dataclass
class Seen:
    """One request."""

    body: dict
    headers: dict
    path: str

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def system(self):
        return "\n".join(self._texts("system", "developer"))

    @property
    def text(self):
        return "\n".join(self._texts("system", "developer", "user", "assistant", "tool"))

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def results(self):
        return self._texts("tool")

    @property
    def step(self):
        return len(self._texts("assistant"))

    def _texts(self, *roles):
        contents = [m.get("content") or "" for m in self.messages if m["role"] in roles]
        return [
            "\n".join(part.get("text", "") for part in c) if isinstance(c, list) else c
            for c in contents
        ]


@dataclass
class Say:
    """One response. A call's arguments given as text are sent as they are."""

    text: str = ""
    calls: list = field(default_factory=list)
    logprobs: list | None = None
    truncated: bool = False
    cached_tokens: int = 0
    usage: bool = True
    raw: dict | None = None  # the whole body, for other providers' formats
    status: int = 200
    error: str = ""
    code: str = ""
    headers: dict = field(default_factory=dict)

    @classmethod
    def call(cls, tool, /, **arguments):
        return cls(calls=[(tool, arguments)])

    def body(self, seen):
        if self.raw is not None:
            return self.raw
        if self.status != 200:
            return {"error": {"message": self.error, "code": self.code or None}}
        message = {"role": "assistant", "content": self.text or None}
        if self.calls:
            message["tool_calls"] = [
                {
                    "id": f"call_{seen.step}_{index}",
                    "type": "function",
                    "function": {"name": name, "arguments": _as_text(arguments)},
                }
                for index, (name, arguments) in enumerate(self.calls)
            ]
        ending = "length" if self.truncated else "tool_calls" if self.calls else "stop"
        choice = {"index": 0, "message": message, "finish_reason": ending}
        if self.logprobs and seen.body.get("logprobs"):
            choice["logprobs"] = {"content": [_token(*item) for item in self.logprobs]}
        body = {"id": "scripted", "model": seen.body["model"], "choices": [choice]}
        read, written = len(seen.text) // 4 + 1, len(json.dumps(message)) // 4
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
            "prompt_tokens_details": {"cached_tokens": min(self.cached_tokens, read)},
        }
        return body | {"usage": usage} if self.usage else body


def _as_text(value):
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return value if isinstance(value, str) else json.dumps(value)


def _token(token, top):
    listed = [{"token": text, "logprob": logprob} for text, logprob in top.items()]
    return {"token": token, "logprob": top.get(token, 0.0), "top_logprobs": listed}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = Seen(body, {name.lower(): v for name, v in self.headers.items()}, self.path)
        say = self.server.answer(seen)
        content = json.dumps(say.body(seen)).encode()
        self.send_response(say.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (headers | say.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    """`script(seen)` returns a Say, text, or a dict or pydantic model to send as JSON text.

    An exception in the script is raised again when the `with` block ends.
    """

    request_queue_size = 256

    def __init__(self, script, latency=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.latency = latency
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.in_flight = self.peak = 0
        self._lock = threading.Lock()
        self._failure = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        if self._failure:
            raise self._failure

    def settings(self, **settings):
        defaults = {"name": "openai/scripted", "api_base": self.url, "backoff": 0.001}
        return ModelSettings(**defaults | settings)

    def model(self, cache=None, meter=None, **settings):
        from harness.models.model import Model

        return Model(self.settings(**settings), cache or Cache(), meter)

    def answer(self, seen):
        with self._lock:
            self.requests.append(seen)
            self.in_flight += 1
            self.peak = max(self.peak, self.in_flight)
        try:
            time.sleep(self.latency)
            said = self.script(seen)
            return said if isinstance(said, Say) else Say(_as_text(said))
        except Exception as error:
            self._failure = self._failure or error
            return Say(status=500, error=f"the script raised {error!r}")
        finally:
            with self._lock:
                self.in_flight -= 1

    def handle_error(self, *_):
        """A client that was killed or timed out leaves a broken pipe, which is no fault here."""


def in_turn(*replies):
    """A script that gives these replies in order, and then the last one for ever."""
    queue = list(replies)
    return lambda seen: queue.pop(0) if len(queue) > 1 else queue[0]
