"""A scripted model on loopback that speaks the Anthropic, OpenAI and Gemini streaming APIs."""

import itertools
import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_IDS = itertools.count(1)
_CHUNK = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "coder"}


@dataclass
class Reply:
    """One answer to a turn's request. It waits for `hold` before, and `pause` after, its text."""

    text: str = ""
    command: str | None = None  # a shell command to call
    tool: tuple[str, dict] | None = None  # a call to any other tool
    status: int = 200
    hold: threading.Event | None = None
    pause: threading.Event | None = None
    asked: threading.Event = field(default_factory=threading.Event)

    def words(self):
        if self.hold:
            self.hold.wait(120)
        for word in re.findall(r"\s*\S+\s*", self.text):
            yield word
            time.sleep(0.01)
        if self.pause:
            self.pause.wait(120)


class Model:
    def __init__(self):
        self.replies = deque()
        self.requests = []  # the body of each turn's request
        handler = type("Handler", (_Handler,), {"model": self})
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def think(self, request):
        """The reply when none is queued. A test may replace this."""
        return Reply("Done.")

    def will(self, *arguments, **options):
        self.replies.append(reply := Reply(*arguments, **options))
        return reply

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _is_turn(raw, body):
    """As opposed to a request for a title, a route, a suggestion or a warm-up."""
    if "SEARCH/REPLACE" in raw and not body.get("tools"):  # Aider has none
        return True
    tools = body.get("tools") or "additional_tools" in raw
    aside = "SUGGESTION MODE" in raw or '"Warmup"' in raw or "managed memory" in raw[-6000:].lower()
    few = "messages" in body and len(body.get("tools") or ()) < 3
    return tools and not aside and not few and not (body.get("text") or {}).get("format")


def _shell_call(raw, command):
    """To whichever tool runs commands, with a value for all that its schema requires."""
    tools = [tool["function"] for tool in json.loads(raw).get("tools") or ()]
    names = r"(?i)(?:\w+[._])?bash|(?:run_)?(?:shell|terminal)(?:_command|_cmd)?|run_commands"
    if (tool := next((each for each in tools if re.fullmatch(names, each["name"])), None)) is None:
        return None
    schema = tool["parameters"]
    fillers = {"string": "Run", "boolean": False, "integer": 60, "number": 60}
    arguments = {
        name: about["enum"][0] if "enum" in about else fillers.get(str(about.get("type")))
        for name, about in schema["properties"].items()
        if name in schema.get("required", ()) or name == "description"
    }
    given = {"commands": [command]} if "commands" in schema["properties"] else {"command": command}
    return tool["name"], arguments | given


def _function_call(tool):
    function = {"name": tool[0], "arguments": json.dumps(tool[1])}
    return {"index": 0, "id": f"call_{next(_IDS)}", "type": "function", "function": function}


def _aside(raw):
    facts = {"title": "Cart totals", "isNewTopic": True, "reasoning": "x", "next_speaker": "user"}
    route = {"model_choice": "flash", "complexity_reasoning": "x", "complexity_score": 10}
    if "<policy_spec>" in raw:
        return Reply("none")
    wants_json = any(word in raw for word in (*route, "next_speaker", "isNewTopic", "json_schema"))
    return Reply(json.dumps(facts | route) if wants_json else "Cart totals")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._json(404, {"error": {"message": "not found"}})

    def do_POST(self):
        self.raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        body = json.loads(self.raw or "{}")
        if "count" in self.path.lower():
            return self._json(200, {"input_tokens": 900, "totalTokens": 900})
        reply = _aside(self.raw)
        if _is_turn(self.raw, body):
            self.model.requests.append(body)
            replies = self.model.replies
            sticky = replies and replies[0].status != 200  # until the test removes it
            reply = (
                replies[0] if sticky else replies.popleft() if replies else self.model.think(body)
            )
        reply.asked.set()
        if reply.status != 200:
            error = {"type": "api_error", "message": reply.text, "code": reply.status}
            return self._json(reply.status, {"type": "error", "error": error})
        if not (body.get("stream") or "streamGenerate" in self.path):
            return self._json(200, self._whole(reply))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        dialects = {
            "/messages": self._anthropic,
            "/responses": self._responses,
            "/chat": self._chat,
        }
        stream = next((how for path, how in dialects.items() if path in self.path), self._gemini)
        with suppress(OSError):
            stream(reply)
        return None

    def _json(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", len(data))
        self.end_headers()
        self.wfile.write(data)

    def _send(self, value):
        name = f"event: {value['type']}\n" if "type" in value else ""
        self.wfile.write(f"{name}data: {json.dumps(value)}\n\n".encode())

    def _whole(self, reply):
        """One object that is a complete answer in every dialect."""
        text, said = "".join(reply.words()), {"role": "assistant"}
        if reply.command and "/chat" in self.path:
            said["tool_calls"] = [_function_call(_shell_call(self.raw, reply.command))]
        choice = {"index": 0, "finish_reason": "stop", "message": said | {"content": text}}
        message = _message(content=[{"type": "text", "text": text}], stop_reason="end_turn")
        return message | _candidate({"text": text}, "STOP") | {"choices": [choice]}

    def _anthropic(self, reply):
        def block(index, start, deltas):
            self._send({"type": "content_block_start", "index": index, "content_block": start})
            for delta in deltas:
                self._send({"type": "content_block_delta", "index": index, "delta": delta})
            self._send({"type": "content_block_stop", "index": index})

        self._send({"type": "message_start", "message": _message(content=[])})
        deltas = ({"type": "text_delta", "text": word} for word in reply.words())
        block(0, {"type": "text", "text": ""}, deltas)
        shell = "Bash", {"command": reply.command, "description": "Run a command"}
        if tool := shell if reply.command else reply.tool:
            call = {"type": "tool_use", "id": f"toolu_{next(_IDS)}", "name": tool[0], "input": {}}
            block(1, call, [{"type": "input_json_delta", "partial_json": json.dumps(tool[1])}])
        stop = {"stop_reason": "tool_use" if tool else "end_turn"}
        self._send({"type": "message_delta", "delta": stop, "usage": {"output_tokens": 30}})
        self._send({"type": "message_stop"})

    def _responses(self, reply):
        def event(kind, **fields):
            self._send({"type": f"response.{kind}", **fields})

        id_ = f"item_{next(_IDS)}"
        event("created", response={"id": id_})
        item = {"type": "message", "role": "assistant", "id": id_, "content": []}
        for count, word in enumerate(reply.words()):
            if count == 0:
                event("output_item.added", output_index=0, item=item)
            event("output_text.delta", item_id=id_, output_index=0, content_index=0, delta=word)
        item["content"] = [{"type": "output_text", "text": reply.text}]
        event("output_item.done", output_index=0, item=item)
        if reply.command or reply.tool:
            call = {"id": f"call_{id_}", "call_id": f"call_{id_}", **self._codex_call(reply)}
            event("output_item.done", output_index=1, item=call)
        usage = {"input_tokens": 900, "output_tokens": 30, "total_tokens": 930}
        event("completed", response={"id": id_, "usage": usage})

    def _codex_call(self, reply):
        if (command := reply.command) is None:
            space, _, name = reply.tool[0].rpartition(".")
            call = {"type": "function_call", "name": name, "arguments": json.dumps(reply.tool[1])}
            return call | ({"namespace": space} if space else {})
        asks = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        tools = {tool.get("name") for tool in json.loads(self.raw).get("tools") or ()}
        forms = {
            "exec_command": {"cmd": command},
            "shell_command": {"command": command},
            "shell": {"command": ["sh", "-c", command], "with_escalated_permissions": True},
        }
        for name, arguments in forms.items():
            if name in tools:
                return {
                    "type": "function_call",
                    "name": name,
                    "arguments": json.dumps(arguments | asks),
                }
        script = f"await tools.exec_command({json.dumps({'cmd': command} | asks)})"
        return {"type": "custom_tool_call", "name": "exec", "input": script}

    def _chat(self, reply):
        def chunk(delta, finish=None):
            choice = {"index": 0, "delta": delta, "finish_reason": finish}
            self._send(_CHUNK | {"choices": [choice]})

        chunk({"role": "assistant"})
        for word in reply.words():
            chunk({"content": word})
        if tool := _shell_call(self.raw, reply.command) if reply.command else reply.tool:
            chunk({"tool_calls": [_function_call(tool)]})
        chunk({}, "tool_calls" if tool else "stop")
        usage = {"prompt_tokens": 900, "completion_tokens": 30, "total_tokens": 930}
        self._send(_CHUNK | {"choices": [], "usage": usage})
        self.wfile.write(b"data: [DONE]\n\n")

    def _gemini(self, reply):
        for word in reply.words():
            self._send(_candidate({"text": word}))
        shell = "run_shell_command", {"command": reply.command}
        if tool := shell if reply.command else reply.tool:
            call = {"name": tool[0], "args": tool[1]}
            self._send(_candidate({"functionCall": call, "thoughtSignature": "c2ln"}))
        self._send(_candidate({"text": ""}, "STOP"))


def _message(**fields):
    usage = {"input_tokens": 900, "output_tokens": 1}
    identity = {"id": f"msg_{next(_IDS)}", "type": "message", "role": "assistant", "model": "mock"}
    return identity | {"usage": usage} | fields


def _candidate(part, finish=None):
    candidate = {"content": {"role": "model", "parts": [part]}, "index": 0}
    return {"candidates": [candidate | ({"finishReason": finish} if finish else {})]}
