import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import { eventually } from "../../support/daemon";
import { writeFiles } from "../../support/git-repository";
import { ScriptedAgent } from "../../support/scripted-worker";
import { card, pageButton, pageIn } from "../rig/pages";
import { beginChapter, bridge, window } from "../rig/story";

const ANSWER = `## Why the total is wrong

\`total()\` has **no start value**, at cart.js:3, so an empty cart throws. [The guide](https://docs.example.test/reduce) explains it.

| Cart | Now | With the fix |
|---|---|--:|
| No items | \`TypeError: Reduce of empty array with no initial value\` | 0 |
| One item at 12.50 | The item itself, and not its price | 12.50 |

\`\`\`js
// Prices are in cents.
export function total(items) {
  return items.reduce((sum, { price }) => sum + price, 0) ?? "none";
}
\`\`\`
`;

const HOSTILE = `<script>document.title = "hit"</script><img src=x onerror="document.title='hit'">

![pixel](https://images.example.test/p.png) [one](javascript:document.title='hit')
[two](command:agentBridge.stopDaemon) [three](file:///private.txt) ../private.txt:1`;

const DIFF = `--- a/cart.js
+++ b/cart.js
@@ -3 +3 @@
-export const total = (items) => items.reduce((a, b) => a + b);
+export const total = (items) => items.reduce((a, b) => a + b, 0);`;

const capabilities = { terminal: true, copies: true, commands: true };

export function threadPage(): void {
  let agent: ScriptedAgent;

  const page = () => pageIn(window);
  const box = () => page().getByRole("textbox");
  const way = (name: string) => page().getByRole("radio", { name });
  const press = (key: string) => window.page.keyboard.press(key);
  const isEmptied = () => eventually(async () => expect(await box().inputValue()).toBe(""));

  async function send(text: string): Promise<void> {
    await box().fill(text);
    await box().press("Enter");
    await isEmptied();
  }

  beforeAll(async () => {
    writeFiles(bridge.home, { "shop/cart.js": "// one\n// two\n// three\n", "private.txt": "" });
    agent = new ScriptedAgent(join(bridge.home, "reader"), {
      steps: [{ say: ANSWER }],
      capabilities,
    });
    const workdir = join(bridge.home, "shop");
    await beginChapter(["Agents"], { agents: { ant: agent.section({ workdir }) } });
    const daemon = await bridge.connect();
    await daemon.call(conversationMethods.send, { thread: "cart", text: "Why is *it* wrong?" });
    await window.row("Agents", /Why is \*it\* wrong/).click();
  });

  it("renders an answer, opens its file:line from the keyboard, and keeps unsent text when closed", async () => {
    const answer = card(window, /^ant$/);
    await answer.getByRole("cell", { name: "12.50", exact: true }).waitFor();
    expect(await answer.locator(".hljs-keyword").first().innerText()).toBe("export");
    expect(await answer.innerText()).toContain("The guide (https://docs.example.test/reduce)");
    expect(await card(window, /^you$/).innerText()).toContain("Why is *it* wrong?");

    await box().fill("Half a thought");
    await page().getByRole("main").focus();
    await press("Tab");
    await press("Enter");
    await window.activeTab("cart.js").waitFor();
    await window.page.locator(".statusbar-item", { hasText: "Ln 3, Col 1" }).waitFor();
    await window.command("View: Close All Editors");
    await window.row("Agents", /Why is \*it\* wrong/).click();
    await answer.waitFor();
    expect(await box().inputValue()).toBe("Half a thought");
  });

  it("keeps a follow-up a follow-up when a question arrives, until the user chooses", async () => {
    const permission = { title: "Change cart.js", detail: "cart.js", diff: DIFF };
    agent.behave({
      steps: [
        { emit: { type: "progress", kind: "tool", text: "Reading cart.js" } },
        { hold: "ask" },
        { question: "What should an **empty** cart cost?", options: ["0", "null"] },
        { permission },
        { say: " I have changed half of" },
        { hold: "never" },
      ],
    });
    await send("Fix it");
    await card(window, "ant: Working").getByText("Reading cart.js").waitFor();
    await box().fill("Then add a test");
    agent.release("ask");
    await way("Answer").waitFor();
    expect(await way("Queue").isChecked()).toBe(true);
    await window.screenshots("thread-question");
    await box().press("Enter");
    await card(window, "ant: Queued").waitFor();
    await isEmptied();

    await send("Nothing");
    await card(window, "ant: Asked you").getByText("Nothing").waitFor();
  });

  it("shows the diff of a request to edit, and takes the answer and steering by keyboard", async () => {
    const request = card(window, "Asks for permission");
    expect(await request.locator(".added").last().innerText()).toContain("a + b, 0");
    await window.screenshots("thread-permission");
    await box().focus();
    // Past the choice of what the box does, Refuse and Allow for This Thread.
    for (let step = 0; step < 4; step++) await press("Shift+Tab");
    await press("Enter");
    await card(window, "Asked for permission").getByText("allowed for the turn").waitFor();

    await box().fill("Use cents");
    await press("Shift+Tab");
    await press("ArrowRight");
    await pageButton(window, "Steer").waitFor();
    await press("Enter");
    await card(window, "you: Steering").getByText("Use cents").waitFor();
    expect(agent.journal("steered")).toMatchObject([{ text: "Use cents" }]);
    await isEmptied();
  });

  it("keeps the half-written answer and the half-typed text on Stop", async () => {
    await card(window, "ant: Working").getByText("I have changed half of").waitFor();
    await way("Steer").check();
    await box().fill("And also");
    await pageButton(window, "Stop").click();
    await card(window, "ant: Stopped").getByText("I have changed half of").waitFor();
    await page().getByText("Choose what to do with it").waitFor();
    expect(await box().inputValue()).toBe("And also");
    await window.screenshots("thread-stopped");
  });

  it("draws hostile Markdown as harmless text", async () => {
    const requests: string[] = [];
    window.page.on("request", (request) => requests.push(request.url()));
    agent.behave({ steps: [{ say: HOSTILE }] });
    await way("Send").click();
    await send("More?");
    const answer = card(window, /^ant$/).filter({ hasText: "<script>" });
    await answer.getByText("(command:agentBridge.stopDaemon)").waitFor();
    expect(await answer.locator("img, script").count()).toBe(0);
    expect(await answer.getByRole("link").allInnerTexts()).toEqual([
      "Image: pixel",
      "../private.txt:1",
    ]);
    await answer.getByRole("link", { name: "private.txt" }).click();
    await window.expectNotification('There is no file "../private.txt"');
    expect(await page().locator("title").textContent()).toBe("Agent Bridge");
    expect(requests.filter((url) => url.includes("example.test"))).toEqual([]);

    agent.behave({ steps: [{ say: `${"> [*".repeat(30_000)} **the end**` }] });
    await send("Even more?");
    await card(window, /^ant$/).getByText("the end").waitFor();
  });

  it("opens an attachment that the answer names, read-only", async () => {
    writeFiles(bridge.home, { "crash.log": "Starting\nOut of memory\n" });
    agent.behave({ steps: [{ say: "The cause is at crash.log:2." }] });
    const attachments = [{ path: join(bridge.home, "crash.log") }];
    const daemon = await bridge.connect();
    await daemon.call(conversationMethods.send, { thread: "cart", text: "And this?", attachments });
    await page().getByRole("link", { name: "crash.log:2" }).click();
    await window.expectText("Out of memory");
    await window.page.locator(".view-line", { hasText: "Starting" }).click();
    await press("x");
    await window.page.locator(".monaco-editor-overlaymessage", { hasText: "read-only" }).waitFor();
    await window.command("View: Close Editor");
  });

  it("goes on from a copy of a session, runs a command, and lends it to a terminal", async () => {
    const own = { id: "0-aaa111", title: "From the desk", cwd: join(bridge.home, "shop") };
    agent.behave({ capabilities, ownSessions: [{ ...own, updatedAt: Date.now() }] });
    await window.command("View: Close All Editors");
    await window.command("Agent Bridge: Go On from a Session");
    await window.pick("Go On from a Session", /From the desk/);
    await send("/compact keep dates");
    await card(window, /^ant$/).getByText("keep dates").waitFor();
    expect(agent.journal("turn").at(-1)!.request.command).toBe("compact");

    await pageButton(window, "Open in Terminal").click();
    const notes = join(agent.dir, `said-${agent.journal("turn").at(-1)!.sessionId}.env`);
    await eventually(() => expect(existsSync(notes)).toBe(true));
    await window.page.locator(".xterm").click();
    await window.page.keyboard.type("Typed there\n");
    await page().getByText("said in a terminal").waitFor();
    await page().getByText("Typed there").waitFor();
  });
}
