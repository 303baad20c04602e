"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS_A_CALL = 100
RECORD = {
    **dict.fromkeys(["court", "case_number", "decided", "case_type", "outcome"]),
    **{name: [] for name in ("parties", "questions_of_law", "statutes", "cases_cited", "conclusions")},
    "summary": "A scripted summary.",
    "findings": ["A scripted finding."],
}


def chat(content=None, refusal=None, finish_reason="stop", prompt_tokens=None):
    text = json.dumps(content) if isinstance(content, dict) else content
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"total_tokens": TOKENS_A_CALL, "prompt_tokens": prompt_tokens}
    return 200, {"choices": [choice], "usage": usage}, {}


def streamed(pieces):
    """Each piece is the reply's next text, a whole chunk as a dict, or bytes that are sent as they are."""
    return 200, iter(pieces), {}


def keep_alives(beat=b": keep-alive\n\n", seconds=5):
    for _ in range(seconds * 20):
        time.sleep(0.05)
        yield beat


def error(status, message, code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def usual(shape, data):
    mark = zlib.crc32(json.dumps(data).encode())
    question = {"question": f"What does rule {mark} require?", "answer": f"It requires {mark}."}
    return chat(
        {
            "RecordReply": RECORD,
            "CaseReply": question | {"entities": [data.get("snippet", "x").split()[0], "Invented Entity"]},
            "QuestionReply": question,
            "AloneReply": {"complete_answer": "no"},
        }[shape]
    )


class ChatServer(ThreadingHTTPServer):
    """`script(shape, data, body)` may give a reply in place of the usual one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda shape, data, body: None
        self.requests = []
        self.keys = set()
        self.delay = 0
        self.open_now = []
        self.most_at_once = 0
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def answer(self, body):
        self.requests.append(body)
        if "input" in body:
            data = [  # Gemini leaves out an index of 0.
                {"embedding": [len(text), sum(text.encode()) % 97]} | ({"index": i} if i else {})
                for i, text in enumerate(body["input"])
            ]
            return 200, {"data": data, "usage": {"total_tokens": len(data)}}, {}
        shape = body["response_format"]["json_schema"]["name"]
        data = json.loads(body["messages"][1]["content"])
        self.open_now.append(None)
        self.most_at_once = max(self.most_at_once, len(self.open_now))
        time.sleep(self.delay)
        self.open_now.pop()
        return self.script(shape, data, body) or usual(shape, data)


class Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # A client may give up on a slow reply.
            super().handle()

    def do_POST(self):
        self.server.keys.add(self.headers["Authorization"])
        status, reply, headers = self.server.answer(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        if isinstance(reply, Iterator):
            self.stream(reply)
            return
        content = json.dumps(reply).encode()
        self.send_response(status)
        for name, value in (
            headers | {"Content-Type": "application/json", "Content-Length": len(content)}
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def stream(self, pieces):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for piece in pieces:
            chunk = (
                {"choices": [{"index": 0, "delta": {"content": piece}}]} if isinstance(piece, str) else piece
            )
            self.wfile.write(chunk if isinstance(chunk, bytes) else f"data: {json.dumps(chunk)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass
