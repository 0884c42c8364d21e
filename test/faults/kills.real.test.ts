import { describe, expect, test } from "vitest";
import { readLog } from "../../daemon/host/log";
import { Random } from "../simulation/random";
import { NODE_PROJECT } from "../support/coding-script";
import { eventually } from "../support/daemon";
import { TestRepository } from "../support/git-repository";
import { lacks, locate } from "../support/needs";
import { processesOf } from "../support/processes";
import { realBridge } from "../support/real-bridge";
import { expectIntact } from "./database";
import * as audit from "./kills/audit";
import { Killer } from "./kills/killer";
import { Witness } from "./kills/model";
import { User } from "./kills/user";

const KILLS = Number(process.env.AGENT_BRIDGE_SOAK_KILLS ?? 3);
const SEED = Number(process.env.AGENT_BRIDGE_SOAK_SEED ?? 1);

function tally(words: string[]): string {
  const counts = [...new Set(words)].sort().map((word) => {
    return `${words.filter((each) => each === word).length} × ${word}`;
  });
  return counts.join("; ") || "none";
}

describe.skipIf(lacks("codex", "claude", "bwrap"))("the real daemon, workers and agents", () => {
  const timeout = 240_000 + KILLS * 40_000;

  test(`lose and repeat nothing through ${KILLS} kills (seed ${SEED})`, { timeout }, async () => {
    const witness = new Witness();
    // Pi is slow to start, and a short run would seldom hit it.
    const threads = ["codex", "claude", ...(KILLS > 10 && locate("pi") ? ["pi"] : [])];
    const agents = Object.fromEntries(threads.map((name) => [name, {}]));
    const { bridge } = await realBridge(witness.script, { config: { agents } });
    const repository = new TestRepository(NODE_PROJECT.files);
    const before = repository.usersState();
    const { engine } = await bridge.json(["start"]);

    const user = new User(bridge.paths, repository.root, threads);
    const checkFinals = () => audit.expectFinalsApproved(bridge.paths, witness);
    const killer = new Killer(bridge, user, witness, new Random(SEED), checkFinals);
    await Promise.all([user.work(), killer.run(KILLS).finally(() => user.windDown())]);

    expect((await checkFinals()).sort()).toEqual(user.runs.toSorted());
    await audit.expectEachRunOnce(user);
    await audit.expectEachTurnOnce(user, witness, threads);
    await audit.expectEachReceiptOnce(user);
    expect(repository.usersState()).toEqual(before);

    await bridge.stop();
    await eventually(() => expect(processesOf(bridge.home)).toEqual([]));
    await expectIntact(bridge.paths.database);
    expect(readLog(bridge.paths.logsDir).filter(({ level }) => level === "error")).toEqual([]);

    process.stderr.write(
      [
        `Seed ${SEED} on ${engine}`,
        `Kills: ${tally(killer.kills)}`,
        `Phases at the kills: ${tally(killer.phases)}`,
        `Collaborations: ${user.runs.length} completed; continued after: ${tally(user.degradations)}`,
        `Requests in threads: ${tally(user.turns.map(({ status }) => status))}`,
        `Routine's runs: ${tally(user.receipts.map(({ outcome }) => outcome))}\n`,
      ].join("\n"),
    );
  });
});
