import { describe, expect, it } from "vitest";
import { BridgeError, option, wording } from "../../../daemon/protocol/errors";
import { taskSchema } from "../../../daemon/protocol/routine";
import { draftOf } from "../../../extension/composer/form/edited-routine";
import { planOf } from "../../../extension/composer/form/plan";
import { purposeOf, type Subject } from "../../../extension/composer/subjects";

const SHOP = { root: "/shop", name: "shop", isGit: true, opened: "", projects: ["packages/cart"] };
const PROPOSAL = { testCommand: "npm test", testCommandFrom: "proposed", setupCommand: "npm ci" };

/** `answers` holds the daemon's, by the method's name. An error is a refusal. */
function plan(subject: Subject, values = {}, facts = {}, answers: Record<string, unknown> = {}) {
  const purpose = purposeOf(subject);
  const asked: string[] = [];
  const made = planOf(purpose, values, {
    agents: ["codex", "claude"],
    repositories: [SHOP],
    threads: [],
    routineNames: [],
    hasChat: false,
    workspace: "/shop",
    searchPath: "/bin",
    timeZone: "UTC",
    isRoutine: purpose.isRoutine ?? false,
    text: "Sum up the news",
    attachments: [],
    now: 0,
    isFolder: (path) => ["/", "/shop", "/shop/packages/cart"].includes(path),
    trialOf: () => undefined,
    ask({ name }) {
      asked.push(name);
      const answer = { "coding/propose": PROPOSAL, ...answers }[name];
      return answer instanceof Error ? { error: answer } : { result: answer as any };
    },
    ...facts,
  });
  const notices = [...made.form.notices, ...made.form.groups.flatMap((group) => group.notices)];
  const fixes = notices.flatMap((notice) => notice.fixes);
  return {
    ...made,
    asked,
    sent: JSON.parse(JSON.stringify(made.order.request)),
    said: notices.map(({ text }) => text).join(" "),
    buttons: fixes.map(({ label }) => label),
    click: (label: string) => ({ ...values, ...fixes.find((fix) => fix.label === label)!.set }),
  };
}

describe("a new run", () => {
  it("needs nothing but its text, and leaves proposed commands to the daemon", () => {
    const { sent, form, trial } = plan("collaboration");
    expect(sent).toEqual({
      mode: "collaborative_coding",
      repository: "/shop",
      initiator: { agent: "codex" },
      peer: { agent: "claude" },
      depth: "standard",
      budget: {},
    });
    expect(form.isBlocked).toBe(false);
    expect(trial).toMatchObject({ setupCommand: "npm ci", testCommand: "npm test" });
  });

  it("remembers the user's choices, but not a base or the web", () => {
    const kept = { peer: "codex", "model/peer/codex": "big", "budget/timeMs": "1h 30m" };
    const { sent, form } = plan("collaboration", { ...kept, base: "v1", web: "yes" });
    expect(sent).toMatchObject({
      peer: { model: "big" },
      budget: { timeMs: 5_400_000 },
      web: true,
    });
    expect(form.toRemember).toEqual({ ...kept, "kind/collaboration": "code" });
  });

  it("gives no agent another's model, and no folder another's commands", () => {
    const values = { "model/peer/codex": "big", "testCommand//shop": "make" };
    expect(plan("collaboration", values).sent.testCommand).toBe("make");
    const { sent } = plan("collaboration", { ...values, "folder//shop": "packages/cart" });
    expect(sent.repository).toBe("/shop/packages/cart");
    expect([sent.peer.model, sent.testCommand]).toEqual([undefined, undefined]);
  });

  it.each([
    ["folder//shop", "..", "shop has no such folder."],
    ["folder//shop", "gone", "shop has no such folder."],
    ["budget/turns", "0", "Give a whole number from 1 to 1,000."],
  ])("refuses %s of %j at its field", (key, value, problem) => {
    expect(plan("collaboration", { [key]: value }).form.faultyField).toMatchObject({
      key,
      problem,
    });
  });

  it.each([
    [{ agents: [] }, "Run Demo"],
    [{ repositories: [] }, "Open Folder…"],
    [{ text: "x".repeat(50_001) }, "Attach It as a File"],
  ])("is blocked, with a way out (%#)", (facts, button) => {
    const { form, buttons } = plan("collaboration", { "kind/collaboration": "code" }, facts);
    expect(form.isBlocked).toBe(true);
    expect(buttons).toContain(button);
  });

  it("tells of a missing sandbox before anything is typed", () => {
    const refusal = new BridgeError("bad_config", "The sandbox does not work here.");
    const shown = plan("collaboration", {}, { text: "" }, { "collaboration/check": refusal });
    expect(shown.said).toContain(refusal.message);
    expect(shown.buttons).toEqual(expect.arrayContaining(["Run Doctor", "Check Again"]));
  });
});

describe("a review", () => {
  it.each([
    [{}, {}],
    [{ base: "v1" }, { base: "v1", uncommitted: true }],
    [{ scope: "branch" }, { uncommitted: false }],
    [{ scope: "staged", base: "v1", commit: "HEAD" }, { staged: true }],
    [{ scope: "prNumber", prNumber: "7" }, { prNumber: 7 }],
  ])("with %j asks for just %j", (values, scope) => {
    const { mode, repository, initiator, peer, depth, budget, ...rest } = plan(
      "review",
      values,
    ).sent;
    expect([mode, repository, initiator, peer, depth, budget]).not.toContain(undefined);
    expect(rest).toEqual(scope);
  });

  it("fetches no pull request while its number is typed", () => {
    expect(plan("review", { scope: "prNumber", prNumber: "7" }).asked).toEqual([]);
  });

  it("has a button for each option that a refusal names", () => {
    const message = wording`No commit "mian" fits. Use ${option("base")} or ${option("uncommitted")}.`;
    const answers = { "collaboration/check": new BridgeError("invalid_input", message) };
    const { said, click } = plan("review", { base: "mian" }, {}, answers);
    expect(said).not.toContain("the option");
    expect(plan("review", click("Use the Default Branch")).sent.base).toBeUndefined();
    const { sent } = plan("review", click("Review Uncommitted Changes"));
    expect([sent.base, sent.uncommitted]).toEqual([undefined, true]);
  });

  it("is followed up with someone else's set-up only after a yes", () => {
    const earlier = {
      id: "r1",
      mode: "review",
      agents: { initiator: "claude", peer: "codex" },
      findings: [],
      snapshot: { repository: "/shop", commit: "abc" },
    };
    const message = wording`To allow that, name it with ${option("setupCommand", '"npm ci"')}.`;
    const answers = { "collaboration/check": new BridgeError("invalid_input", message) };
    const { sent, click } = plan("followUp/r1", {}, { earlier }, answers);
    expect(sent).toMatchObject({ from: "r1", initiator: { agent: "claude" }, depth: "quick" });
    expect(sent.setupCommand).toBeUndefined();
    const allowed = plan("followUp/r1", click("Allow This Set-up"), { earlier });
    expect(allowed.sent.setupCommand).toBe("npm ci");
  });
});

describe("a routine", () => {
  it("is named after its text, and never as one that exists", () => {
    const facts = { routineNames: ["sum-up-the", "news"] };
    expect(plan("routine", {}, facts).sent.name).toBe("sum-up-the-2");
    const { form, click } = plan("routine", { name: "News" }, facts);
    expect(form.faultyField?.key).toBe("name");
    expect(plan("routine", click("Name It news-2"), facts).form.isBlocked).toBe(false);
  });

  it("of one agent names the files in its folder, and refuses others", () => {
    const attached = (path: string) => ({ attachments: [{ id: path, path }] });
    const { sent } = plan("routine", {}, attached("/shop/NEWS.md"));
    expect(sent.task.prompt).toBe("Sum up the news\n\nSee NEWS.md");
    expect(plan("routine", {}, attached("/tmp/image.png")).form.isBlocked).toBe(true);
  });

  const pair = {
    kind: "collaboration",
    goal: "Look",
    initiator: { agent: "claude", model: "big", effort: "high" },
    peer: { agent: "codex" },
    depth: "quick",
    repository: "/shop/packages/cart",
    workspace: "/elsewhere",
    budget: { turns: 6, retries: 0, timeMs: 5_430_500 },
  };
  const agent = { kind: "agent", prompt: "Look", agent: "claude", cwd: "/shop" };

  it.each([
    { ...agent, model: "big", ref: "v1", access: "write", web: true, quiet: true, timeoutMs: 5 },
    {
      ...pair,
      mode: "report",
      base: "v1",
      sources: ["/a.md"],
      setupCommand: "",
      requireEvidence: false,
    },
    { ...pair, mode: "review", head: "next", base: "v1", fresh: true },
    { ...pair, mode: "review", uncommitted: true, budget: { timeMs: 5_400_000 } },
    { ...pair, mode: "collaborative_coding", testCommand: "make", checks: { lint: "lint" } },
  ])("is saved as it was, if nothing is changed (%#)", (given) => {
    const task = taskSchema.parse(given);
    const rules = { name: "news", missed: "skip", destination: "@me" };
    const edited: any = { ...rules, task, schedule: { timeZone: "UTC" } };
    const { values, ...rest } = draftOf(edited, "kind/editRoutine", "/shop");
    const { sent } = plan("editRoutine/news", values, { edited, ...rest });
    expect({ ...sent, task: taskSchema.parse(sent.task) }).toEqual({
      ...rules,
      task,
      schedule: {},
    });
  });
});
