// An ACP agent that does what Gemini CLI does not. It writes all of an answer at once, so that
// updates and the response that follows them arrive together.
import { createInterface } from "node:readline";

const flags = process.argv.slice(2);
const state = { mode: "yolo", model: "small" };
const sessionId = "only";
let promptId;
let spent = 0;

const send = (...messages) =>
  process.stdout.write(
    messages.map((m) => `${JSON.stringify({ jsonrpc: "2.0", ...m })}\n`).join(""),
  );
const update = (fields) => ({ method: "session/update", params: { sessionId, update: fields } });
const say = (text, sessionUpdate = "agent_message_chunk", more = {}) =>
  update({ sessionUpdate, content: { type: "text", text }, ...more });

function opened() {
  const options = ["small", "large"].map((value) => ({ value, name: value }));
  const model = { id: "m", name: "Model", category: "model", type: "select", options };
  const availableModes = ["default", "yolo"].map((id) => ({ id, name: id }));
  return {
    sessionId,
    modes: { currentModeId: state.mode, availableModes },
    configOptions: [{ ...model, currentValue: state.model }],
  };
}

function prompted(id, blocks) {
  const { text } = blocks[0];
  const end = (stopReason = "end_turn") => ({ id, result: { stopReason } });
  if (text === "Hang.") return send(say("Hm"));
  if (text === "Refuse.") return send(end("refusal"));
  if (text.startsWith("Spend ")) {
    const cost = { amount: (spent += 0.25), currency: text.slice("Spend ".length) };
    return send(update({ sessionUpdate: "usage_update", used: 1, size: 9, cost }), end());
  }
  if (text === "Retry.") {
    const retry = say("Retrying", "agent_thought_chunk", { _meta: { retry: true } });
    return send(say("The an"), retry, say("The "), say("answer."), end());
  }
  if (text !== "Edit.") return send(say(JSON.stringify({ ...state, blocks })), end());

  promptId = id;
  const call = {
    toolCallId: "1",
    title: "Edit",
    kind: "edit",
    locations: [{ path: state.target }],
  };
  const kinds = ["allow_always", "reject_always", "allow_once", "reject_once"];
  const options = kinds.map((kind, index) => ({ kind, name: kind, optionId: `id-${index}` }));
  send(say("Editing."), update({ sessionUpdate: "tool_call", ...call }), {
    id: "permission",
    method: "session/request_permission",
    params: { sessionId, toolCall: { toolCallId: "1" }, options },
  });
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") {
    const protocolVersion = flags.includes("--future") ? 2 : 1;
    const agentCapabilities = { loadSession: !flags.includes("--no-load") };
    send({ id, result: { protocolVersion, agentCapabilities } });
  } else if (method === "session/new" || method === "session/load") {
    state.target = `${params.cwd}/token`;
    const replay = method === "session/load" ? Array(50).fill(say("Replayed.")) : [];
    send(...replay, { id, result: opened() });
  } else if (method === "session/set_mode" || method === "session/set_config_option") {
    Object.assign(state, params.modeId ? { mode: params.modeId } : { model: params.value });
    send({ id, result: opened() });
  } else if (method === "session/prompt") {
    prompted(id, params.prompt);
  } else if (id === "permission") {
    send(say(result.outcome.optionId), { id: promptId, result: { stopReason: "end_turn" } });
  }
}
