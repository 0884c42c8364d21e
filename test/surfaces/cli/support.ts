import { join } from "node:path";
import { expect } from "vitest";
import { eventually, type TestBridge } from "../../support/daemon";
import { ScriptedAgent } from "../../support/scripted-worker";

export const CONTROL_CHARACTER = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;

/** Configures two scripted agents, `ant` and `bee`. Left alone, they only echo. */
export function addAgents(bridge: TestBridge) {
  const ant = new ScriptedAgent(join(bridge.home, "ant"));
  const bee = new ScriptedAgent(join(bridge.home, "bee"));
  bridge.writeConfig({ agents: { ant: ant.section(), bee: bee.section() } });
  return { ant, bee };
}

/** A command that keeps running, and what it has printed so far. */
export function inBackground(bridge: TestBridge, args: string[]) {
  const child = bridge.cli(args);
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  return {
    child,
    shows: (text: string) => eventually(() => expect(printed).toContain(text)),
  };
}

export function occurrences(text: string, part: string): number {
  return text.split(part).length - 1;
}
