import * as vscode from "vscode";
import { type Check, type Diagnosis, diagnosisSchema } from "../../daemon/protocol/setup-api";
import { counted } from "../../daemon/present/wording";
import type { Badge, Card, PageView } from "../ui/pages/messages";
import type { Actions, Content } from "../ui/pages/page";
import { runCommandLine } from "./command-line";

/** By the name of the check, whose own advice is for a terminal. */
const REMEDIES = new Map([
  ["config", { label: "Open Configuration", command: "openConfiguration" }],
  ["daemon", { label: "Start or Restart Daemon", command: "restartDaemon" }],
]);

/** The findings of `agent-bridge doctor` as a page, with what needs fixing first. */
export class Doctor implements Content {
  readonly worksWithoutDaemon = true;
  private diagnosis: Promise<Diagnosis> | undefined;

  constructor(private readonly program: string) {}

  async checkAgain(): Promise<void> {
    this.diagnosis = runCommandLine(this.program, ["doctor"], diagnosisSchema);
    await this.diagnosis;
  }

  async read(actions: Actions): Promise<{ tab: string; view: PageView }> {
    this.diagnosis ??= runCommandLine(this.program, ["doctor"], diagnosisSchema);
    const { checks } = await this.diagnosis;
    const having = (status: Check["status"]) => checks.filter((check) => check.status === status);
    const [failed, warnings] = [having("failed"), having("warning")];
    const cards = [
      ...[...failed, ...warnings].map((check) => problemCard(check, actions)),
      ...listCard("Passed", having("ok"), "good"),
      ...listCard("Not checked", having("skipped"), "muted"),
    ];
    const heading = {
      title: "Doctor",
      badges: [verdictOf(failed.length, warnings.length)],
      facts: ["No model was called."],
      actions: [actions.add("again", "Check Again", () => run("doctor"))],
    };
    const rows = cards.map((wide) => ({ key: wide.key, wide }));
    const view = { heading, sections: [{ key: "checks", title: "", rows }], composer: null };
    return { tab: "Agent Bridge: Doctor", view };
  }
}

function run(command: string): Thenable<unknown> {
  return vscode.commands.executeCommand(`agentBridge.${command}`);
}

function verdictOf(failures: number, warnings: number): Badge {
  if (failures > 0) return { text: `${counted(failures, "check")} failed`, tone: "bad" };
  if (warnings > 0) return { text: counted(warnings, "warning"), tone: "warning" };
  return { text: "nothing to fix", tone: "good" };
}

function problemCard({ name, status, detail, fix }: Check, actions: Actions): Card {
  const tone = status === "failed" ? "bad" : "warning";
  const text = fix ? `${detail}\nFix: ${fix}` : detail;
  const remedy = REMEDIES.get(name);
  return {
    key: `check/${name}`,
    title: name,
    badge: { text: status, tone },
    tone,
    text,
    actions: remedy && [actions.add(name, remedy.label, () => run(remedy.command))],
  };
}

function listCard(title: string, checks: Check[], tone: Card["tone"]): Card[] {
  const text = checks.map(({ name, detail }) => `${name}: ${detail}`).join("\n");
  return checks.length === 0 ? [] : [{ key: title, title, tone, text }];
}
