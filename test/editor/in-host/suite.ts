// Runs inside the extension host, of desktop VS Code or of code-server, in a throwaway home.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { connectToDaemon } from "../../../daemon/client/client";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { resolvePaths } from "../../../daemon/host/paths";
import { readyDaemon, wasStoppedDeliberately } from "../../../daemon/host/state-folder";

const HANG_MS = 150_000;
const paths = resolvePaths();
const extension = vscode.extensions.getExtension("agent-bridge.agent-bridge")!;

const command = (name: string, argument?: object) =>
  vscode.commands.executeCommand(`agentBridge.${name}`, argument);
const activeTab = () => vscode.window.tabGroups.activeTabGroup.activeTab;

async function until<Value>(what: string, look: () => Value | Promise<Value>) {
  for (const deadline = Date.now() + HANG_MS; Date.now() < deadline; await delay(50)) {
    const value = await look();
    if (value) return value;
  }
  assert.fail(`Gave up waiting until ${what}.`);
}

const steps: Record<string, () => Promise<void>> = {
  async "it registers every command of its manifest"() {
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const declared = extension.packageJSON.contributes.commands.map((each: any) => each.command);
    assert.deepEqual(
      declared.filter((name: string) => !registered.includes(name)),
      [],
    );
  },

  async "it starts a daemon, and the demo ends in an approved result"() {
    await until("the daemon is ready", () => readyDaemon(paths));
    await command("runDemo");
    const daemon = await connectToDaemon(paths);
    const run = await until("the demo has completed", async () => {
      const { collaborations } = await daemon.call(collaborationMethods.list, {});
      return collaborations.find(({ status }) => status === "completed");
    });
    daemon.close();

    await command("openResult", { run });
    assert.match(vscode.window.activeTextEditor!.document.getText(), /## Recommendation/);
    await command("openTimeline", { run });
    // The tab gets this title only once the page's own script has run and asked for its content.
    await until("the timeline is drawn", () => activeTab()?.label.startsWith("Scripted demo"));
    assert.ok(activeTab()!.input instanceof vscode.TabInputWebview);
  },

  async "it creates the configuration, and completes its keys"() {
    await command("openConfiguration");
    const editor = vscode.window.activeTextEditor!;
    assert.equal(editor.document.uri.fsPath, vscode.Uri.file(paths.configFile).fsPath);
    const starter = editor.document.getText();
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), "mattermost:\n  \n"));
    const { items } = await vscode.commands.executeCommand<vscode.CompletionList>(
      "vscode.executeCompletionItemProvider",
      editor.document.uri,
      new vscode.Position(1, 2),
    );
    assert.ok(items.some(({ insertText }) => insertText === "max_retry_delay_ms: "));
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    // On a busy machine, auto-save has written the half-typed section by now.
    writeFileSync(paths.configFile, starter);
  },

  async "it opens a cited file where its quotation now is"() {
    const repository = dirname(paths.configFile);
    writeFileSync(join(repository, "cited.txt"), "Added since.\nThe cited words.\n");
    await command("openCitedFile", {
      repository,
      path: "cited.txt",
      line: 1,
      quote: "cited words",
    });
    const { document, selection } = vscode.window.activeTextEditor!;
    assert.equal(document.getText(selection), "The cited words.");
  },

  async "it restarts the daemon, and stops it"() {
    const { pid } = readyDaemon(paths)!;
    await command("restartDaemon");
    await until("another daemon is ready", () => (readyDaemon(paths)?.pid ?? pid) !== pid);
    await command("stopDaemon");
    assert.equal(readyDaemon(paths), undefined);
    assert.ok(wasStoppedDeliberately(paths));
  },
};

export async function run(): Promise<void> {
  assert.equal(process.env.AGENT_BRIDGE_EXTRA_PATH, "", "Start this suite through its npm script.");
  for (const [name, step] of Object.entries(steps)) {
    await step();
    console.log(`passed: ${name}`);
  }
}
