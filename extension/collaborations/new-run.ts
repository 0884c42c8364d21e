import * as vscode from "vscode";
import { codingMethods } from "../../daemon/protocol/coding-api";
import type { Mode, Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { agentNames, pairChoices } from "../agent-choices";
import type { DaemonLink } from "../daemon-link";
import { askForText, confirm, whileBusy } from "../prompts";
import { label, notice } from "../text";
import { workspaceFolders } from "../workspace";
import { nameOf, pickSources, type Source, withSourceFiles } from "./sources";

const MODES = [
  {
    mode: "report",
    label: "Report",
    detail:
      "They research a question and write one report, with sources that the other has checked.",
    prompt: "What should the two agents research and write a report on?",
    example: "Compare SQLite and Postgres for a single-server app with 50 writers",
    needsRepository: false,
  },
  {
    mode: "report",
    label: "Report on this repository",
    detail: "They read its files, with no web access, and write one report that cites them.",
    prompt: "What should the two agents find out about this code?",
    example: "How does a refund travel through this code?",
    needsRepository: true,
  },
  {
    mode: "collaborative_coding",
    label: "Code change",
    detail:
      "They change this repository in worktrees of their own, until its tests pass and both approve.",
    prompt: "What should the two agents change?",
    example: "Fix the rounding of totals, and add a regression test",
    needsRepository: true,
  },
  {
    mode: "review",
    label: "Review",
    detail:
      "They review your uncommitted changes, or else your branch, and agree on a list of problems.",
    prompt: "What should they look for? Leave it empty for any fault.",
    example: "Races and missing error handling",
    needsRepository: true,
  },
] as const;

const titled = (step: string) => `New Collaboration: ${step}`;

/** Asks the questions of New Collaboration. Each resolves to nothing if the user backs out. */
export class NewRun {
  /** Offered again until a run has started, so that a logged-out agent does not cost the typing. */
  private unsentGoal = "";

  constructor(private readonly link: DaemonLink) {}

  async start(given?: Source[]): Promise<Summary | undefined> {
    const sourceNames = given && label(`With ${given.map(nameOf).join(", ")}`);
    const kind = await vscode.window.showQuickPick(MODES, {
      title: titled("Kind"),
      placeHolder: sourceNames ?? "What should the two agents produce?",
      ignoreFocusOut: true,
    });
    if (!kind) return undefined;
    const { mode, prompt, example: placeHolder } = kind;
    const box = {
      title: titled("Goal"),
      prompt,
      placeHolder,
      value: this.unsentGoal,
      ignoreFocusOut: true,
    };
    const goal = await (mode === "review" ? vscode.window.showInputBox(box) : askForText(box));
    if (goal === undefined) return undefined;
    this.unsentGoal = goal;

    await this.link.ensureRunning();
    const pair = await vscode.window.showQuickPick(pairChoices(await agentNames(this.link)), {
      title: titled("Agents"),
      placeHolder: "Which agents? They use your own logins.",
      ignoreFocusOut: true,
    });
    const sources = pair && (given ?? (await pickSources(titled("Sources"))));
    if (!pair || !sources) return undefined;
    const place = kind.needsRepository
      ? await this.askAboutRepository(mode)
      : { workspace: workspaceFolders()[0] };
    if (!place) return undefined;

    const request = { mode, goal: goal.trim() || undefined, ...pair.seats, ...place };
    const run = await whileBusy("collaborations", () =>
      withSourceFiles(sources, (paths) =>
        this.link.call(collaborationMethods.start, { ...request, sources: paths }),
      ),
    );
    this.unsentGoal = "";
    return run;
  }

  private async askAboutRepository(mode: Mode) {
    const repository = await pickRepository();
    if (repository === undefined) return undefined;
    const commands = mode === "collaborative_coding" ? await this.confirmCommands(repository) : {};
    return commands && { workspace: repository, repository, ...commands };
  }

  private async confirmCommands(repository: string) {
    const proposal = await this.propose(repository);
    if (!proposal) return undefined;

    const testCommand = await askForText({
      title: titled("Test Command"),
      prompt: notice(
        `It runs in a sandbox, and must pass. This one is ${proposal.testCommandFrom}.`,
      ),
      value: proposal.testCommand,
    });
    if (testCommand === undefined) return undefined;
    const setupCommand =
      proposal.setupCommand === null
        ? ""
        : await vscode.window.showInputBox({
            title: titled("Set-up Command"),
            prompt: "It installs dependencies in each worktree, with the network. Empty for none.",
            value: proposal.setupCommand,
            ignoreFocusOut: true,
          });
    if (setupCommand === undefined) return undefined;
    return { base: proposal.base, testCommand, setupCommand };
  }

  private async propose(repository: string) {
    try {
      return await this.link.call(codingMethods.propose, { repository });
    } catch (error) {
      if (!(error instanceof BridgeError) || error.code !== "conflict") throw error;
      const question =
        "Start from the last commit? The agents will not see your uncommitted changes.";
      if (!(await confirm(question, error.message, "Start from Last Commit"))) return undefined;
      return this.link.call(codingMethods.propose, { repository, base: "HEAD" });
    }
  }
}

async function pickRepository(): Promise<string | undefined> {
  const folders = workspaceFolders();
  if (folders.length === 0) {
    throw new BridgeError("invalid_input", "This needs a Git repository. Open its folder first.");
  }
  if (folders.length === 1) return folders[0];
  const options = { placeHolder: "Which repository?", ignoreFocusOut: true };
  return (await vscode.window.showWorkspaceFolderPick(options))?.uri.fsPath;
}
