"""A stand-in for a hosted model: an OpenAI-compatible server on loopback that real litellm talks to."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    """A reply that needs more than its text. With a status of None, the server never answers."""

    text: str | None = ""
    status: int | None = 200
    finish_reason: str = "stop"
    refusal: str | None = None
    logprob: float | None = None
    headers: dict = field(default_factory=dict)


class ScriptedModel(ThreadingHTTPServer):
    """Each request takes the next of `script`: text, a dict to send as JSON, a `Say`, or a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.released = [], [], threading.Event()
        url = f"http://127.0.0.1:{self.server_port}/v1"
        self.variables = {"OPENAI_API_BASE": url, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "made-up"}
        self.variables["NO_PROXY"] = "127.0.0.1"

    @property
    def models_asked(self):
        return [request["model"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        say = self.server.script.pop(0) if self.server.script else Say("The script ran out.", 400)
        say = say(request) if callable(say) else say
        say = say if isinstance(say, Say) else Say(say if isinstance(say, str) else json.dumps(say))
        if say.status is None:
            self.server.released.wait(10)
            return
        message = {"role": "assistant", "content": say.text, "refusal": say.refusal}
        choice = {"index": 0, "finish_reason": say.finish_reason, "message": message}
        if say.logprob is not None:
            token = {"token": say.text, "logprob": say.logprob, "bytes": None, "top_logprobs": []}
            choice["logprobs"] = {"content": [token]}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        whole = {"id": "1", "object": "chat.completion", "model": request["model"], "choices": [choice], "usage": usage}
        body = json.dumps(whole if say.status == 200 else {"error": {"message": say.text}}).encode()
        self.send_response(say.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **say.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
