import { AgentFailure } from "../host/agent-failure";
import { BridgeError } from "../protocol/errors";
import type { ParamsOf, ResultOf } from "../protocol/method";
import { type Capabilities, workerMethods } from "../protocol/worker";
import type { Generation } from "./generation";

/** The worker's optional methods, each with the capabilities of which it needs one. */
const OPTIONAL = {
  terminalCommand: { needs: ["terminal"], lack: "cannot open a session in a terminal" },
  readSession: { needs: ["terminal", "copies"], lack: "cannot read a session" },
  listSessions: { needs: ["copies"], lack: "cannot list its sessions" },
  copySession: { needs: ["copies"], lack: "cannot copy a session" },
  listCommands: { needs: ["commands"], lack: "offers no commands of its own" },
} satisfies Record<string, { needs: (keyof Capabilities)[]; lack: string }>;

export type Question = keyof typeof OPTIONAL;
export type QuestionParams<Name extends Question> = ParamsOf<(typeof workerMethods)[Name]>;
export type Answer<Name extends Question> = Extract<
  ResultOf<(typeof workerMethods)[Name]>,
  { ok: true }
>;

export class LacksCapability extends BridgeError {
  constructor(message: string) {
    super("invalid_input", message);
  }
}

export async function consult<Name extends Question>(
  agent: string,
  generation: Generation,
  name: Name,
  params: QuestionParams<Name>,
): Promise<Answer<Name>> {
  const { needs, lack } = OPTIONAL[name];
  if (!needs.some((capability) => generation.info?.capabilities[capability])) {
    throw new LacksCapability(`${agent} ${lack}.`);
  }
  const answer: ResultOf<(typeof workerMethods)[Question]> = await generation.ask(
    workerMethods[name],
    params,
  );
  if (!answer.ok) throw new AgentFailure(answer.failure);
  return answer as Answer<Name>;
}
