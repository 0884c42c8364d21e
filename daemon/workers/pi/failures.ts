import { AgentFailure } from "../../host/agent-failure";
import type { Failure } from "../../protocol/turn";
import { unsupported } from "../harness/adapter";
import { codeOfRefusal, isPassing } from "../harness/provider-errors";
import type { Model } from "./wire";

const LISTED_MODELS = 12;

export function loggedOut(cause: string): Failure {
  const fix = "Run `pi` and use /login, or check its provider's key.";
  return { code: "logged_out", message: `Pi is not logged in (${cause}). ${fix}` };
}

export function failureOf(words: string): Failure {
  const code = codeOfRefusal(words);
  if (code === "logged_out") return loggedOut(words.split("\n")[0] ?? "");
  return { code, message: `Pi: ${words}`, passing: code === "usage_limit" && isPassing(words) };
}

/** Says why Pi ended before it answered, where its last output is known. */
export function startFailure(crash: AgentFailure, stderr: string): AgentFailure {
  const oldNode = /enableCompileCache.*Node\.js (v[\d.]+)/s.exec(stderr)?.[1];
  if (oldNode) {
    const message = `Pi needs Node 22.19 or later, but the \`node\` on its PATH is ${oldNode}. Install a newer one, and put it first in this agent's env.PATH.`;
    return new AgentFailure({ code: "not_installed", message });
  }
  if (/Unknown provider|Model ".*" (not found\.|is ambiguous)/.test(stderr)) {
    return unsupported(`Pi: ${stderr}`);
  }
  return crash;
}

/** Pi takes any id for a provider that it knows, and would only warn. */
export function requireKnown(model: Model, available: Model[]): void {
  const ids = available.filter(({ provider }) => provider === model.provider).map(({ id }) => id);
  if (ids.length === 0 || ids.includes(model.id)) return;
  const some = ids.slice(0, LISTED_MODELS).join(", ") + (ids.length > LISTED_MODELS ? ", …" : "");
  throw unsupported(
    `Pi has no model "${model.id}" from ${model.provider}, which offers: ${some}. Choose one that \`pi --list-models\` shows, or add it to Pi's models.json.`,
  );
}
