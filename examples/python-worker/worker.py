"""A whole Agent Bridge worker, on Python 3.9 or later. See docs/reference/writing-a-worker.md."""

import asyncio
import itertools
import json
import os
import sys
import uuid
from pathlib import Path


class Worker:
    """Counts words. To put a real agent here, replace `answer` and correct `capabilities`."""

    capabilities = {
        "tools": True,
        "confined": False,
        "webSearch": False,
        "steer": False,
        "goals": False,
        "scripted": True,
    }

    async def answer(self, turn):
        words = len(turn.prompt.split())
        turn.history.append(words)
        turn.say(f"Words in this message: {words}. ")
        turn.say(f"In this thread: {sum(turn.history)}.")

    def __init__(self):
        self.running = {}  # turn id -> task

    async def handle(self, method, params):
        if method == "initialize":
            self.data_dir = Path(params["dataDir"])
            info = {"runtime": "python", "version": "1.0.0", "capabilities": self.capabilities}
            return {"ok": True, "info": info}
        if method == "login/check":
            return {"ok": True}
        if method == "turn/run":
            return await self.run_turn(params)
        if method == "turn/steer":
            return {"accepted": False}
        if method == "turn/interrupt":
            if params["turnId"] in self.running:
                self.running[params["turnId"]].cancel()
            return {}
        if method == "session/open":
            session = Session.load(self.data_dir, params.get("resume"))
            return {"ok": True, "session": session.info} if session else {"ok": False, **LOST}
        # Between turns a session is only a file, so there is nothing to release or to drain.
        if method in ("session/release", "drain", "health", "shutdown"):
            return {}
        raise NotImplementedError(method)

    async def run_turn(self, request):
        if "resume" in request["session"]:
            session = Session.load(self.data_dir, request["session"]["resume"])
        else:
            session = Session.begin(self.data_dir)
        if not session:
            return {"status": "failed", **LOST}

        turn = Turn(request, session.history)
        turn.emit(type="session", session=session.info)
        turn.emit(type="turn_started")
        self.running[turn.id] = asyncio.current_task()
        try:
            await self.answer(turn)
            session.save()
            return {"status": "completed", "text": turn.text}
        except asyncio.CancelledError:
            return {"status": "interrupted"}
        except Exception as error:
            return {"status": "failed", "failure": {"code": "internal", "message": repr(error)}}
        finally:
            del self.running[turn.id]


class Turn:
    def __init__(self, request, history):
        self.id, self.prompt, self.spec = request["turnId"], request["prompt"], request["session"]
        self.history = history
        self.text = ""

    def emit(self, **event):
        send(method="turn/event", params={"turnId": self.id, "event": event})

    def say(self, text):
        self.text += text
        self.emit(type="text", itemId="answer", delta=text)

    async def call_tool(self, name, arguments):
        """Runs one of `spec["tools"]`, and returns {"text": ..., "isError": ...}."""
        return await ask("tool/call", {"turnId": self.id, "name": name, "arguments": arguments})


LOST = {"failure": {"code": "session_lost", "message": "The session's file is gone."}}


class Session:
    """Kept in a file, so that the next generation of this worker can take it over."""

    def __init__(self, folder, name):
        self.file = folder / f"{name}.json"
        self.info = {"sessionId": name, "resume": name}
        self.history = []

    @classmethod
    def begin(cls, folder):
        session = cls(folder, str(uuid.uuid4()))
        session.save()
        return session

    @classmethod
    def load(cls, folder, resume):
        session = cls(folder, resume)
        if not session.file.exists():
            return None
        session.history = json.loads(session.file.read_text())
        return session

    def save(self):
        draft = self.file.with_suffix(".new")
        draft.write_text(json.dumps(self.history))
        draft.replace(self.file)


# JSON-RPC on stdio, framed as in the Language Server Protocol.

request_ids = itertools.count()
replies = {}  # request id -> queue


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.__stdout__.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.__stdout__.buffer.flush()


def receive():
    headers = {}
    while line := sys.stdin.buffer.readline().strip():
        name, value = line.split(b":", 1)
        headers[name.lower()] = value
    return json.loads(sys.stdin.buffer.read(int(headers[b"content-length"]))) if headers else None


async def ask(method, params):
    request_id = next(request_ids)
    queue = replies[request_id] = asyncio.Queue()
    send(id=request_id, method=method, params=params)
    reply = await queue.get()
    if "error" in reply:
        raise RuntimeError(reply["error"]["message"])
    return reply["result"]


async def respond(worker, request):
    try:
        send(id=request["id"], result=await worker.handle(request["method"], request["params"]))
    except Exception as error:
        send(id=request["id"], error={"code": -32603, "message": repr(error)})
    if request["method"] == "shutdown":
        os._exit(0)


async def serve(worker):
    sys.stdout = sys.stderr  # A stray print() goes to the daemon's log, not into the protocol.
    tasks = set()
    # The input ends when the daemon does. Each request has its own task, so none waits for a turn.
    while message := await asyncio.to_thread(receive):
        if "method" not in message:
            replies.pop(message["id"]).put_nowait(message)
        elif "id" in message:
            task = asyncio.create_task(respond(worker, message))
            tasks.add(task)
            task.add_done_callback(tasks.discard)


if __name__ == "__main__":
    asyncio.run(serve(Worker()))
