"""A scripted stand-in for the Messages API on 127.0.0.1.

A script is a keyword plus a list of steps. A request is matched to the newest user
message that holds a keyword; the number of assistant messages after it picks the step.
"""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from replies import Gate, HttpError, Reply, Step

Json = dict[str, Any]
TITLE = "Mock title"
RETRY_AFTER_S = 4  # the client gives up on a third 529, so space them out
_serial = itertools.count(1)


def typed_text(message: Json) -> str:
    """The text blocks of a message, without tool results."""
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block["type"] == "text")


class MockApi(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts: dict[str, tuple[Step, ...]] = {}
        self.requests: list[Json] = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def conversation(self) -> list[Json]:
        """The messages of the latest request that was not a side request."""
        return next((r["messages"] for r in reversed(self.requests) if r.get("tools")), [])

    def step_for(self, request: Json) -> Step:
        if not request.get("tools"):  # the client's side requests, such as naming the session
            return Reply(json.dumps({"title": TITLE}))
        answered = 0
        for message in reversed(request["messages"]):
            if message["role"] == "assistant":
                answered += 1
            elif message["role"] == "user":
                text = typed_text(message)
                hits = [keyword for keyword in self.scripts if keyword in text]
                if hits:
                    steps = self.scripts[max(hits, key=text.rfind)]
                    return steps[answered] if answered < len(steps) else Reply("script-ended")
        return Reply("unscripted")


class _Handler(BaseHTTPRequestHandler):
    server: MockApi

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        try:
            if self.path.split("?")[0] == "/v1/messages":
                self.server.requests.append(request)
                self._answer(request, self.server.step_for(request))
            else:
                self._error(404, "not_found_error")
        except ConnectionError:
            pass  # an interrupted client hangs up mid-reply

    def _answer(self, request: Json, step: Step) -> None:
        if isinstance(step, HttpError):
            if step.until:
                step.until.reached.set()
            if not (step.until and step.until.opened.is_set()):
                return self._error(step.status, step.kind, RETRY_AFTER_S if step.until else 0)
            step = step.then
        for _ in self._ticks(step.before):
            pass
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in self._events(request["model"], step):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def _error(self, status: int, kind: str, retry_after: int = 0) -> None:
        body = json.dumps({"type": "error", "error": {"type": kind, "message": "mock error"}})
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        if retry_after:
            self.send_header("retry-after", str(retry_after))
        self.end_headers()
        self.wfile.write(body.encode())

    def _ticks(self, gate: Gate | None) -> Iterator[None]:
        """Yields twice a second for as long as `gate` stays shut."""
        if gate:
            gate.reached.set()
            while not (gate.opened.wait(0.5) or self.server.closing.is_set()):
                yield

    def _events(self, model: str, reply: Reply) -> Iterator[Json]:
        def delta(index: int, **fields: str) -> Json:
            return {"type": "content_block_delta", "index": index, "delta": fields}

        def start(index: int, **fields: Any) -> Json:
            return {"type": "content_block_start", "index": index, "content_block": fields}

        usage = {"input_tokens": 1200, "cache_read_input_tokens": reply.tokens - 1200, "output_tokens": 1}
        head = {"id": f"msg_{next(_serial):06}", "type": "message", "role": "assistant"}
        yield {
            "type": "message_start",
            "message": {**head, "model": model, "content": [], "stop_reason": None, "usage": usage},
        }
        if reply.text:
            yield start(0, type="text", text="")
            yield delta(0, type="text_delta", text=reply.text + ("\n" if reply.during else ""))
            for _ in self._ticks(reply.during):
                yield delta(0, type="text_delta", text="more\n")
            yield {"type": "content_block_stop", "index": 0}
        for index, tool in enumerate(reply.tools, 1 if reply.text else 0):
            yield start(index, type="tool_use", id=f"toolu_{next(_serial):06}", name=tool.name, input={})
            yield delta(index, type="input_json_delta", partial_json=json.dumps(tool.input))
            yield {"type": "content_block_stop", "index": index}
        stop = {"stop_reason": "tool_use" if reply.tools else "end_turn"}
        yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 25}}
        yield {"type": "message_stop"}
