import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { verifyFolder } from "../../../daemon/collaboration/modes/modes";
import { isOpen } from "../../../daemon/present/states";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import type { Paths } from "../../../daemon/host/paths";
import { routineMethods } from "../../../daemon/protocol/routine-api";
import { eventually } from "../../support/daemon";
import type { Witness } from "./model";
import { GUIDANCE, ROUTINE, type User } from "./user";

/** Gives the runs that have a final.md. */
export async function expectFinalsApproved(paths: Paths, witness: Witness): Promise<string[]> {
  if (!existsSync(paths.artifactsDir)) return [];
  const ids = readdirSync(paths.artifactsDir).filter((id) =>
    existsSync(join(paths.artifactsDir, id, "final.md")),
  );
  for (const dir of ids.map((id) => join(paths.artifactsDir, id))) {
    const { checks } = await verifyFolder(dir, { stateDir: "" });
    expect(checks.filter(({ passed }) => !passed)).toEqual([]);
    const { candidateId, candidate } = JSON.parse(readFileSync(join(dir, "receipt.json"), "utf8"));
    expect(witness.sawBothApprove(candidateId, candidate.goal), `both approvals of ${dir}`).toBe(
      true,
    );
  }
  return ids;
}

export async function expectEachRunOnce(user: User): Promise<void> {
  const { collaborations } = await user.call(collaborationMethods.list, { limit: 500 });
  expect(collaborations.map(({ id }) => id).sort()).toEqual(user.runs.toSorted());
  for (const id of user.runs) {
    const { messages } = await user.call(collaborationMethods.messages, { id });
    const said = messages.map(({ author, kind, text }) => `${author} ${kind} ${text}`);
    expect(said).toEqual([...new Set(said)]);
    expect(said).toContain(`user guidance ${GUIDANCE}`);
    const { turns } = await user.call(collaborationMethods.turns, { id });
    expect(turns.filter(({ outcome }) => outcome === null)).toEqual([]);
  }
}

/** Each is stored once, with the ending that was first reported, and reached the model at most once. */
export async function expectEachTurnOnce(user: User, witness: Witness, threads: string[]) {
  for (const thread of threads) {
    const { turns } = await user.call(conversationMethods.get, { thread, limit: 1000 });
    expect(turns).toEqual(user.turns.filter((turn) => turn.thread === thread));
    const asked = witness.requests.filter((request) => turns.some(({ text }) => text === request));
    expect(asked).toEqual(turns.map(({ text }) => text).filter((text) => asked.includes(text)));
  }
}

export async function expectEachReceiptOnce(user: User): Promise<void> {
  const receipts = await eventually(async () => {
    const { receipts } = await user.call(routineMethods.runs, { name: ROUTINE, limit: 500 });
    expect(receipts.filter(({ outcome }) => isOpen(outcome))).toEqual([]);
    return receipts;
  });
  expect(receipts).toEqual(expect.arrayContaining(user.receipts));
  const slots = receipts.map(({ slot }) => slot);
  expect(slots).toEqual([...new Set(slots)]);
  for (const { thread } of receipts) {
    if (thread)
      expect((await user.call(conversationMethods.get, { thread })).turns).toHaveLength(1);
  }
}
