import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { undoAdoption } from "../../../daemon/repository/adoption/undo";
import { readText, writeFiles } from "../../support/git-repository";
import { IS_FULL_RUN } from "../../support/needs";
import { emptyHome } from "../git/fixture";
import { adopt, APPLY, lines, MERGE, project } from "./fixture";

beforeEach(emptyHome);

const OWNERS = ["run", "followUp", "both", "takenBack", "committed", "staged", "unstaged"];
/** Every block is alike, so that a hunk fits in the wrong place too. */
const BLOCK = ["{", "a", "a", "", "}"];
const editedBlock = fc
  .tuple(fc.nat(4), fc.nat(2), fc.array(fc.constantFrom(...BLOCK, "é", "new"), { maxLength: 3 }))
  .map(([at, removed, added]) => BLOCK.toSpliced(at, removed, ...added))
  .filter((block) => block.join() !== BLOCK.join());

test.for([APPLY, MERGE])(
  "$as: whatever the edits, everyone's survive, twice is once, and undoing restores the checkout",
  async (method) => {
    const fileOf = (blocks: string[][]) =>
      blocks.map((block, index) => [...block, `end of ${index}\n`].join("\n")).join("");
    const { repo, store, base, change } = await project({ file: fileOf(OWNERS.map(() => BLOCK)) });
    const cases = fc.record({
      owners: fc.shuffledSubarray(OWNERS, { minLength: OWNERS.length }),
      edits: fc.array(editedBlock, { minLength: OWNERS.length + 1, maxLength: OWNERS.length + 1 }),
      order: fc.constantFrom([1], [0, 1], [1, 0]),
    });

    const property = fc.asyncProperty(cases, async ({ owners, edits, order }) => {
      const withEditsOf = (some: string[], ofBoth = edits.at(-1)!) =>
        fileOf(
          owners.map((owner, index) => {
            if (!some.includes(owner)) return BLOCK;
            return owner === "both" ? ofBoth : edits[index];
          }),
        );
      const whole = ["run", "both", "followUp"];
      const [committed, staged, unstaged] = [-2, -1, undefined].map((end) => OWNERS.slice(4, end));
      repo.git("reset", "-q", "--hard", base);
      repo.commit({ file: withEditsOf(committed) });
      writeFiles(repo.root, { file: withEditsOf(staged) });
      repo.git("add", "file");
      writeFiles(repo.root, { file: withEditsOf(unstaged), untracked: "Mine" });
      const checkout = () => [
        `${repo.git("show", "HEAD:file")}\n`,
        `${repo.git("show", ":file")}\n`,
        readText(repo.root, "file"),
        repo.git("ls-files", "--others"),
      ];
      const before = checkout();

      const first = withEditsOf(["run", "both", "takenBack"], edits[owners.indexOf("both")]);
      const run = await change({ file: first });
      const steps = [run, await change({ file: withEditsOf(whole) }, run.commit)];
      const adoptions = [];
      for (const index of [...order, 1]) {
        const followUps = index === 0 && steps[1].wasTaken ? [steps] : [];
        const result = { ...steps[index], base, steps: steps.slice(0, index + 1), followUps };
        const adopted = await adopt(store, result, method);
        adoptions.unshift(adopted);
        if (!adopted.undo) continue;
        const { working, branch = working } = adopted.undo;
        Object.assign(steps[index], { wasTaken: true, placed: [working, branch] });
      }

      const landed = method === MERGE ? whole : [];
      expect(adoptions[0].alreadyThere).toBe(true);
      expect(checkout()).toEqual([
        withEditsOf([...committed, ...landed]),
        withEditsOf([...staged, ...landed]),
        withEditsOf([...unstaged, ...whole]),
        "untracked",
      ]);
      for (const each of adoptions) if (!each.alreadyThere) await undoAdoption(store, each);
      expect(checkout()).toEqual(before);
      writeFiles(repo.root, { untracked: null });
    });
    const numRuns = IS_FULL_RUN ? 20 : 1;
    await fc.assert(property, { seed: method === APPLY ? 16 : 17, numRuns, endOnFailure: true });
  },
);

test("a follow-up of a change that is only on a branch brings both, and keeps the user's edit of the first", async () => {
  const { repo, store, change } = await project({ a: lines(), b: "1\n" });
  const run = await change({ a: lines({ 2: "run" }) });
  const branch = await adopt(store, run, { ...MERGE, as: "commit", branch: "first" });
  const followUp = await change({ b: "2\n" }, branch.commit!);
  await adopt(store, { ...followUp, steps: [run, followUp] }, APPLY);
  expect([readText(repo.root, "a"), readText(repo.root, "b")]).toEqual([
    lines({ 2: "run" }),
    "2\n",
  ]);

  writeFiles(repo.root, { a: lines({ 2: "run, improved" }), b: "1\n" });
  const steps = [{ ...run, wasTaken: true }, followUp];
  expect((await adopt(store, { ...followUp, steps }, APPLY)).replaced).toEqual(["a"]);
  expect(repo.git("diff", "--name-only", "first")).toBe("a\nb");
  expect(readText(repo.root, "a")).toContain("improved");

  repo.git("update-ref", "refs/remotes/origin/first", "first");
  await expect(undoAdoption(store, branch)).rejects.toThrow("on the remote first");
  repo.git("update-ref", "-d", "refs/remotes/origin/first");
  await undoAdoption(store, branch);
  expect(repo.git("branch", "--list", "first")).toBe("");
});

test("a conflict changes nothing, or is left for a merge tool, and that can be undone", async () => {
  const { repo, store, change } = await project({ a: lines(), b: "1\n", gone: "1\n" });
  const run = await change({ a: lines({ 2: "theirs" }), b: "2\n", gone: "2\n" });
  writeFiles(repo.root, { a: lines({ 2: "staged" }) });
  repo.git("add", "a");
  writeFiles(repo.root, { a: lines({ 2: "mine" }), gone: null });
  const checkout = () => [repo.git("diff"), repo.git("diff", "--cached")];
  const before = checkout();
  await expect(adopt(store, run, APPLY)).rejects.toThrow(
    /conflicts .* in: a, gone.*\n.*leaveConflicts/,
  );
  expect(checkout()).toEqual(before);

  const left = await adopt(store, run, { ...APPLY, leaveConflicts: true });
  expect(repo.git("status", "--porcelain")).toBe("UU a\n M b\nDU gone");
  expect([1, 2, 3].map((stage) => repo.git("show", `:${stage}:a`).split("\n")[2])).toEqual([
    "2",
    "mine",
    "theirs",
  ]);
  expect(readText(repo.root, "a")).toMatch(/<{7} HEAD\nmine\n={7}\ntheirs\n>{7} AGENTS_HEAD\n/);
  await expect(adopt(store, run, APPLY)).rejects.toThrow("Resolve the conflicts");

  await undoAdoption(store, left);
  expect(checkout()).toEqual(before);
});

test("undoing keeps later edits, and refuses to lose them or to rewrite later commits", async () => {
  const { repo, store, change } = await project({ a: lines() });
  const run = await change({ a: lines({ 2: "run" }) });
  const applied = await adopt(store, run, APPLY);
  writeFiles(repo.root, { a: lines({ 2: "run, improved" }) });
  await expect(undoAdoption(store, applied)).rejects.toThrow("would lose those edits");
  writeFiles(repo.root, { a: lines({ 2: "run", 5: "later" }) });
  repo.git("add", "a");
  await undoAdoption(store, applied);
  expect(repo.git("status", "-s")).toBe("M  a");
  expect(readText(repo.root, "a")).toBe(lines({ 5: "later" }));

  const merged = await adopt(store, run, MERGE);
  repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
  await expect(undoAdoption(store, merged)).rejects.toThrow("has been pushed");
  repo.commit({});
  await expect(undoAdoption(store, merged)).rejects.toThrow(`git revert ${merged.commit}`);
});
