"""The example worker with the scripted model behind it, so that tests can script what it does."""

import asyncio
import json
import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[3] / "examples" / "python-worker"))
from worker import Worker, serve


class ModelWorker(Worker):
    capabilities = {**Worker.capabilities, "scripted": False}

    async def answer(self, turn):
        turn.history.append({"role": "user", "content": turn.prompt})
        while calls := await ask_model(turn):
            results = [await run_tool(turn, call) for call in calls]
            turn.history.append({"role": "user", "content": results})


async def ask_model(turn):
    """Streams one answer into the turn, and returns its tool calls."""
    body = {
        "system": turn.spec.get("instructions"),
        "tools": turn.spec["tools"],
        "messages": turn.history,
    }
    blocks = []
    async for event in post(body):
        delta = event.get("delta", {})
        if "content_block" in event:
            blocks.append(event["content_block"])
        elif "text" in delta:
            blocks[-1]["text"] += delta["text"]
            turn.say(delta["text"])
        elif "thinking" in delta:
            turn.emit(type="progress", kind="thinking", text=delta["thinking"])
        elif "partial_json" in delta:
            blocks[-1]["input"] = json.loads(delta["partial_json"])
    turn.history.append({"role": "assistant", "content": blocks})
    return [block for block in blocks if block["type"] == "tool_use"]


async def run_tool(turn, call):
    try:
        text = (await turn.call_tool(call["name"], call["input"]))["text"]
    except RuntimeError as error:
        text = str(error)
    return {"type": "tool_result", "tool_use_id": call["id"], "content": text}


async def post(body):
    url = urlsplit(os.environ["SCRIPTED_MODEL_URL"])
    reader, writer = await asyncio.open_connection(url.hostname, url.port, limit=2**24)
    data = json.dumps(body).encode()
    # HTTP/1.0, so that the answer comes without chunk markers.
    writer.write(b"POST /v1/messages HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s" % (len(data), data))
    try:
        async for line in reader:
            if line.startswith(b"data:"):
                yield json.loads(line[5:])
    finally:
        writer.close()


asyncio.run(serve(ModelWorker()))
