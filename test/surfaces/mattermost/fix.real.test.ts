import { join } from "node:path";
import { expect, test } from "vitest";
import { readText, TestRepository, writeFiles } from "../../support/git-repository";
import { preparedChat } from "../../support/mattermost/rig";
import { lacks } from "../../support/needs";
import { realBridge } from "../../support/real-bridge";
import { playReview } from "../../support/review-script";
import { type ScriptedTurn, turns } from "../../support/scripted-model";

const BUG = "export const add = (a, b) => a - b;";
const FIX = "export const add = (a, b) => a + b;";

const FIXES = {
  codex: (turn: ScriptedTurn, file: string) =>
    turn.call(
      "apply_patch",
      `*** Begin Patch\n*** Update File: ${file}\n@@\n-${BUG}\n+${FIX}\n*** End Patch\n`,
    ),
  async claude(turn: ScriptedTurn, file_path: string) {
    await turn.call("Read", { file_path });
    await turn.call("Edit", { file_path, old_string: "a - b", new_string: "a + b" });
  },
};

test.skipIf(lacks("codex", "claude")).for([
  { agent: "claude", place: "!cwd", commit: "!commit Make add() add", branch: "main" },
  {
    agent: "codex",
    place: "!worktree",
    commit: "!commit --branch fix Make add() add",
    branch: "fix",
  },
] as const)(
  "$agent's fix after $place is seen as a diff, approved, reviewed by the pair and committed",
  async ({ agent, place, commit, branch }) => {
    const repo = new TestRepository({ "add.mjs": `${BUG}\n`, "notes.txt": "Notes\n" });
    writeFiles(repo.root, { "notes.txt": "My own unfinished notes\n" });
    let cwd = "";
    const reviewers = new Map<string, string>();
    const { bridge } = await realBridge(
      turns(async (turn) => {
        if (!turn.prompt.includes("Please mend add()")) {
          reviewers.set(turn.dialect, (reviewers.get(turn.dialect) ?? "") + turn.prompt);
          return playReview(turn);
        }
        await FIXES[agent](turn, join(cwd, "add.mjs"));
        return "It adds now.";
      }),
    );
    const section = { roots: [repo.root] };
    const rig = await preparedChat({
      bridge,
      mattermost: { default_agent: agent },
      config: { agents: { codex: section, claude: section } },
    });
    await rig.connect();
    await rig.ask(`${place} my project`);
    [{ cwd }] = JSON.parse((await bridge.cli(["threads", "--json"])).stdout).threads;

    const asked = rig.server.dm(rig.server.ada, "Please mend add()");
    const request = await rig.answerTo(asked);
    expect(request.message).toMatch(/asks for permission[^]*```diff\n--- a\/add.mjs/);
    expect(request.message).toContain(`\n-${BUG}\n+${FIX}\n`);
    expect(readText(cwd, "add.mjs")).toContain(BUG);
    rig.server.dm(rig.server.ada, "Yes");
    await rig.answerTo(request, "It adds now.");

    const diff = await rig.ask("!diff");
    expect(diff.match(/^[-+](?![-+]).*/gm)).toEqual([`-${BUG}`, `+${FIX}`]);
    expect(await rig.ask("!review --depth quick")).toMatch(
      /It covers the change of thread \S+: 1 file[^]*No findings/,
    );
    expect(reviewers.size).toBe(2);
    for (const prompts of reviewers.values()) {
      expect(prompts).toContain(`+${FIX}`);
      expect(prompts).not.toContain("unfinished notes");
    }

    expect(await rig.ask(commit)).toMatch(/ran no tests[^]*read this change\. No findings/);
    expect(repo.git("show", "--name-only", "--format=%s", branch)).toBe(
      "Make add() add\n\nadd.mjs",
    );
    expect(repo.git("show", `${branch}:add.mjs`)).toBe(FIX);
    expect(repo.git("status", "--short")).toBe(" M notes.txt");
  },
);
