import { existsSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderState, writeFiles } from "../../../support/git-repository";
import { until } from "../../rig";
import { codingRig } from "./coding-run";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

test("filters, a dry run and retention clean finished runs, and a refusal stops no other", async () => {
  const { rig, repo, start } = await codingRig(undefined, { section: { sandbox: "none" } });
  const ids: string[] = [];
  // A run whose tests fail on the base waits at once, with its worktrees made.
  for (const testCommand of ["false", "false", "node --test", "false"]) {
    ids.push((await start({ testCommand })).id);
    await rig.rest();
  }
  const [risky, old, adopted, unfinished] = ids;
  const dirOf = (id: string) => join(rig.stateDir, "worktrees", id);
  const onDisk = () => ids.filter((id) => existsSync(dirOf(id)));
  async function clean(selection: object) {
    const { runs } = await rig.callCoding("cleanMany", { id: undefined, ...selection });
    return runs.map(({ id, outcome }) => [id, outcome]);
  }

  for (const id of [risky, old]) await rig.call("cancel", { id });
  writeFiles(dirOf(old), { "peer/idea.txt": "Unsaved" });
  writeFiles(dirOf(risky), { "peer/dump.bin": "" });
  truncateSync(join(dirOf(risky), "peer/dump.bin"), 200 * 2 ** 20);
  rig.clock.advance(40 * DAY);
  await rig.callCoding("adopt", { id: adopted });

  await expect(clean({})).rejects.toThrow(/Nothing was removed.*"adopted"/);
  expect(await clean({ olderThanMs: 41 * DAY })).toEqual([]);
  expect(await clean({ adopted: true, olderThanMs: DAY })).toEqual([]);
  const before = folderState(repo.root);
  const outcomes = (ofOld: string) => [
    [risky, "refused"],
    [old, ofOld],
    [unfinished, "unfinished"],
  ];
  expect(await clean({ olderThanMs: 30 * DAY, dryRun: true })).toEqual(outcomes("removable"));
  expect(await clean({ id: risky.slice(0, 8), dryRun: true })).toEqual([[risky, "refused"]]);
  expect([onDisk(), folderState(repo.root)]).toEqual([ids, before]);

  expect(await clean({ olderThanMs: 30 * DAY })).toEqual(outcomes("removed"));
  expect(repo.git("show", `refs/agent-bridge/${old}/unmerged/peer:idea.txt`)).toBe("Unsaved");
  expect(rig.service.cleaner.unfinished()).toEqual([unfinished]);

  // Retention sets its next timer once it has looked.
  const looked = () => until(() => rig.clock.pending().length > 0);
  async function leftAfter(ms: number, retention: object) {
    rig.config = { ...rig.config, retention };
    rig.clock.sleep(ms);
    await looked();
    return onDisk();
  }
  rig.service.cleaner.keepRetaining();
  await looked();
  rmSync(join(dirOf(risky), "peer/dump.bin"));
  expect(await leftAfter(10 * DAY, {})).toEqual([risky, adopted, unfinished]);
  expect(await leftAfter(HOUR, { adopted_days: 7, finished_days: 60 })).toEqual([
    risky,
    unfinished,
  ]);
  expect(await leftAfter(10 * DAY, { finished_days: 60 })).toEqual([unfinished]);
  expect(rig.events.at(-1)).toMatchObject({ actor: "bridge", text: "removed the worktrees" });

  // As after a restore, which brings no worktrees.
  rmSync(dirOf(unfinished), { recursive: true });
  expect((await rig.callCoding("changes", { id: unfinished })).files).toEqual([]);
});
