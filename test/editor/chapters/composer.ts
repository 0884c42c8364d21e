import { mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { NODE_PROJECT } from "../../support/coding-script";
import { eventually } from "../../support/daemon";
import { TestRepository, writeFiles } from "../../support/git-repository";
import { HELD_REPORT, ScriptedAgent } from "../../support/scripted-worker";
import { onePixelPng } from "../../workers/support/fixtures";
import { ComposerPage } from "../rig/composer";
import { beginChapter, bridge, editor, latestRun, RUNS, window } from "../rig/story";

const GOAL = `Why is the checkout slow since the March release?

| Page     | Before | After  |
| -------- | ------ | ------ |
| /cart    | 120 ms | 2.4 s  |

\`\`\`sql
SELECT o.id, sum(l.price)
	FROM orders o JOIN lines l ON l.order_id = o.id
  WHERE o.customer = @customer
\`\`\`

Ask @cart`;

export function composing(): void {
  let composer: ComposerPage;
  let shop: string;

  const keys = async (...presses: string[]) => {
    for (const key of presses) await window.page.keyboard.press(key);
  };
  const value = (label: string) => composer.field(label).first().inputValue();
  const hasFocus = (selector: string) => composer.page.locator(`${selector}:focus`).waitFor();

  function repositoryIn(parent: string, files: Record<string, string>): TestRepository {
    mkdirSync(parent, { recursive: true });
    return new TestRepository(files, [], parent);
  }

  beforeAll(async () => {
    composer = new ComposerPage(window);
    shop = join(bridge.home, "shop");
    writeFiles(shop, { "notes/slow-queries.md": "The join has no index.\n" });
    await beginChapter([]);
  });
  afterAll(() => rmSync(join(shop, "notes"), { recursive: true }));

  it("says that there is no agent before anything is typed, and notices when one comes", async () => {
    await composer.open("New Collaboration");
    await composer.page.getByRole("alert").getByText("No agent was found").waitFor();
    await composer.button("Run Demo").waitFor();
    await window.screenshots("composer-no-agent");
    const agent = (name: string) =>
      new ScriptedAgent(join(bridge.home, `composer-${name}`), HELD_REPORT).section();
    bridge.writeConfig({ agents: { ant: agent("ant"), bee: agent("bee") } });
    await composer.field("Challenges").waitFor();
    await composer.button("Run Demo").waitFor({ state: "detached" });
  });

  it("takes a pasted goal, an image and a file by keyboard, and keeps them through a refusal and a closed tab", async () => {
    await window.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await window.page.evaluate(
      ([text, png]) => {
        const image = new Blob([Uint8Array.from(png)], { type: "image/png" });
        return navigator.clipboard.write([
          new ClipboardItem({
            "text/plain": new Blob([text], { type: "text/plain" }),
            "image/png": image,
          }),
        ]);
      },
      [GOAL, [...onePixelPng]] as const,
    );
    await hasFocus("textarea");
    await keys("Control+V");
    await composer.chip("image.png").waitFor();
    await keys("Shift+Enter");
    await window.page.keyboard.type("See @slow");
    await composer.page.getByRole("option", { name: "notes/slow-queries.md" }).waitFor();
    await window.screenshots("composer-mention");
    await keys("Enter");
    await composer.chip("slow-queries.md").waitFor();
    // Past Attach, Start, the kind, the web and the first seat, to the second seat's model.
    await keys(...Array(9).fill("Tab"));
    await window.page.keyboard.type("large");
    await keys("Tab", "Tab", "ArrowLeft");
    await composer.page.getByText("4 turns:").waitFor();
    await window.screenshots("composer-report");

    const notes = join(shop, "notes", "slow-queries.md");
    rmSync(notes);
    await keys("Enter");
    await composer.page.getByRole("alert").getByText("cannot be read").waitFor();
    writeFiles(shop, { "notes/slow-queries.md": "It is back.\n" });
    await window.command("View: Close All Editors");
    await composer.open("New Collaboration");
    await composer.chip("image.png").waitFor();
    await hasFocus("textarea");
    await keys("Enter");

    await window.row(RUNS, /Why is the checkout slow/).waitFor();
    const run = await latestRun();
    expect(run).toMatchObject({
      goal: `${GOAL}\nSee @notes/slow-queries.md`,
      depth: "standard",
      agents: { initiator: "ant", peer: "bee" },
    });
    const image = readFileSync(join(run.dir, "source", "image.png"));
    expect(image.subarray(1, 4).toString()).toBe("PNG");
    expect(readFileSync(join(run.dir, "source", "slow-queries.md"), "utf8")).toBe("It is back.\n");
  });

  it("remembers the choices but not the task, and says that the demo has no follow-up", async () => {
    await composer.open("New Collaboration");
    expect(await composer.field("Model").last().inputValue()).toBe("large");
    expect(await composer.task.inputValue()).toBe("");
    expect(await composer.page.locator(".chips li").count()).toBe(0);

    await bridge.json(["demo"]);
    await window.command("Agent Bridge: Follow Up…");
    await window.answer("Follow Up Which Run?", "");
    await composer.opened("Follow Up");
    await composer.page.getByRole("alert").getByText("it cannot be followed up").waitFor();
    await composer.button("New Collaboration").click();
    await composer.opened("New Collaboration");
  });

  it("names each repository of a window, and mends a wrong base with a button", async () => {
    const repositories = ["api", "site"].map((name) => {
      const made = repositoryIn(join(bridge.home, name), { "a.txt": "" });
      writeFiles(made.root, { [`${name}.txt`]: "New.\n" });
      renameSync(made.root, join(shop, name));
      return join(shop, name);
    });
    try {
      await composer.open("Review My Changes");
      expect(await composer.field("Repository").locator("option").allTextContents()).toEqual([
        "api",
        "site",
      ]);
      await composer.set({ Repository: "site", Base: "mian" });
      await composer.button("Review Uncommitted Changes").waitFor();
      await window.screenshots("composer-wrong-base");
      await composer.button("Review Uncommitted Changes").click();
      await composer.page.getByText("1 file to review.").waitFor();
      await composer.send();
      expect(await latestRun()).toMatchObject({ mode: "review", repository: repositories[1] });
      await bridge.json(["cancel", (await latestRun()).id]);
    } finally {
      for (const root of repositories) rmSync(root, { recursive: true });
    }
  });

  it("in a sub-folder of a monorepo, tries that package's commands and starts there", async () => {
    const { files } = NODE_PROJECT;
    // Inside the folder that is trusted.
    const mono = repositoryIn(join(shop, "mono"), {
      "packages/cart/package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      "packages/cart/add.mjs": files["add.mjs"],
      "packages/cart/zero.test.mjs": files["zero.test.mjs"],
      "packages/site/broken.test.mjs": "throw new Error();\n",
    });
    writeFiles(mono.root, { "packages/cart/NOTES.md": "Not committed.\n" });
    const inner = await editor.openWindow(join(mono.root, "packages", "cart"));
    try {
      composer = new ComposerPage(inner);
      await composer.open("New Collaboration");
      expect(await value("Folder")).toBe("packages/cart");
      await eventually(async () =>
        expect(await value("Tests, without the network")).toMatch(/test/),
      );
      await composer.task.fill("Fix add()");
      await composer.button("Start from the Last Commit").waitFor();
      await composer.set({
        "Set-up, with the network": "",
        "Tests, without the network": "node --test",
      });
      await composer.button("Try Them").click();
      await composer.page.getByText(/They worked.*passed, 1 test/).waitFor();
      await inner.screenshots("composer-code");
      await composer.button("Start from the Last Commit").click();
      await eventually(async () => expect(await value("Base")).toBe("HEAD"));
      await composer.send();

      const { id } = await latestRun();
      const { code } = await (await bridge.connect()).call(collaborationMethods.get, { id });
      expect(code).toMatchObject({
        folder: "packages/cart",
        testCommand: "node --test",
        base: mono.git("rev-parse", "HEAD"),
      });
      await bridge.json(["cancel", id]);
    } finally {
      await inner.page.close();
      rmSync(join(shop, "mono"), { recursive: true });
    }
  });
}
