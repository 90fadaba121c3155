"""A loopback server that answers as OpenAI, Anthropic and an OTLP collector do."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.drive_claude_code import events

WORDS = ["Hello", " there"]
# Every response is billed for 100 fresh input tokens, 900 cached ones, and 10 of output.
USAGE = (100, 10, 900, 0)


class Providers(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.traces = [], []
        self.tool = None  # (name, arguments) that every response asks for
        self.status = 200


def anthropic(request, tool, id):
    turn = {"text": "".join(WORDS), "usage": {"cache_read_input_tokens": 900}}
    turn["tools"] = [{"name": tool[0], "input": tool[1]}] if tool else []
    stream = list(events(turn, id, request["model"]))
    content = [{"type": "text", "text": turn["text"]}]
    content += [{"type": "tool_use", "id": f"toolu_{id}", **call} for call in turn["tools"]]
    return stream[0]["message"] | {"content": content, "usage": stream[-2]["usage"]}, stream


def chat(request, tool, id):
    head = {"id": f"chat{id}", "model": request["model"], "created": 1}
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}
    usage["prompt_tokens_details"] = {"cached_tokens": 900}
    message = {"role": "assistant", "content": "".join(WORDS)}
    deltas = [{"role": "assistant", "content": word} for word in WORDS]
    if tool:
        function = {"name": tool[0], "arguments": json.dumps(tool[1])}
        call = {"index": 0, "id": f"call_{id}", "type": "function", "function": function}
        message["tool_calls"] = [call]
        deltas.append({"tool_calls": [call | {"function": function | {"arguments": ""}}]})
        deltas += [
            {"tool_calls": [{"index": 0, "function": {"arguments": letter}}]}
            for letter in function["arguments"]
        ]
    last = {"index": 0, "finish_reason": "tool_calls" if tool else "stop"}
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append({"choices": [last | {"delta": {}}]})
    if (request.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    whole = {"object": "chat.completion", "choices": [last | {"message": message}], "usage": usage}
    return head | whole, [head | {"object": "chat.completion.chunk"} | c for c in chunks]


def responses(request, tool, id):
    part = {"type": "output_text", "text": "".join(WORDS), "annotations": []}
    item = {"type": "message", "id": "m", "role": "assistant", "content": [part]}
    usage = {"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
    usage["input_tokens_details"] = {"cached_tokens": 900}
    whole = {"id": f"resp{id}", "model": request["model"], "output": [item], "usage": usage}
    if tool:
        call = {"call_id": f"call_{id}", "name": tool[0], "arguments": json.dumps(tool[1])}
        whole["output"].append({"type": "function_call", **call})
    place = {"output_index": 0, "content_index": 0, "item_id": "m", "sequence_number": 0}
    return whole, [
        {"type": "response.created", "response": whole | {"output": [], "usage": None}},
        {"type": "response.output_item.added", "item": item | {"content": []}, **place},
        {"type": "response.content_part.added", "part": part | {"text": ""}, **place},
        *({"type": "response.output_text.delta", "delta": word, **place} for word in WORDS),
        {"type": "response.completed", "response": whole, "sequence_number": 1},
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, raw = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        route = self.path.split("?")[0].rpartition("/")[2]
        if server.status != 200:
            return self.answer("application/json", '{"error": {"message": "no"}}', server.status)
        if route == "traces":
            server.traces.append(raw)
            return self.answer("application/x-protobuf", "")
        request = json.loads(raw)
        server.requests.append(request | {"traceparent": self.headers["traceparent"]})
        script = {"messages": anthropic, "completions": chat, "responses": responses}[route]
        whole, stream = script(request, server.tool, len(server.requests))
        if not request.get("stream"):
            return self.answer("application/json", json.dumps(whole))
        named = ((f"event: {e['type']}\n" if "type" in e else "", json.dumps(e)) for e in stream)
        return self.answer("text/event-stream", "".join(f"{n}data: {e}\n\n" for n, e in named))

    def answer(self, kind, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body.encode())

    def log_message(self, *args):
        pass
