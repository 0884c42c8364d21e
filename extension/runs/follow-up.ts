import { traitsOf } from "../../daemon/present/modes";
import { stands } from "../../daemon/present/review-wording";
import type { Detail, Mode, Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { BridgeError, invalidInput } from "../../daemon/protocol/errors";
import type { Caller } from "../daemon/link";
import { askForText, showPicker, whileBusy } from "../ui/prompts";
import { label } from "../ui/text";
import { workspaceFolders } from "../ui/workspace";
import { confirmCommands } from "./coding/confirm-commands";
import { findingStanding } from "./findings/finding-rows";

const PROMPTS: Record<Mode, string> = {
  report: "What should they add or change? They start from the approved report.",
  collaborative_coding: "What else should they change? They start from the approved change.",
  review: "What should they change in the reviewed code? They also fix any agreed findings.",
};

/** Starts runs from completed ones. Each method resolves to nothing if the user backs out. */
export class FollowUps {
  /** By the earlier run, and offered again until its follow-up has started. */
  private readonly unsentGoals = new Map<string, string>();

  constructor(private readonly daemon: Caller) {}

  async withGoal(earlier: Detail): Promise<Summary | undefined> {
    const goal = await askForText({
      title: "Follow Up: Goal",
      prompt: PROMPTS[earlier.mode],
      value: this.unsentGoals.get(earlier.id),
    });
    if (goal === undefined) return undefined;
    this.unsentGoals.set(earlier.id, goal);
    const run = await this.start("Follow Up", earlier, { goal });
    if (run) this.unsentGoals.delete(earlier.id);
    return run;
  }

  async fixFindings(review: Detail): Promise<Summary | undefined> {
    if (review.findings.length === 0) {
      throw new BridgeError("not_found", "That review has no findings, so there is none to fix.");
    }
    const choices = review.findings.map((finding) => ({
      label: label(`${finding.id}: ${finding.title}`),
      detail: label(findingStanding(finding)),
      picked: stands(finding),
      id: finding.id,
    }));
    const chosen = await showPicker(choices, {
      title: "Fix Findings: Choose",
      placeHolder: "Those that both agents stand behind are ticked.",
      canPickMany: true,
      matchOnDetail: true,
    });
    if (!chosen) return undefined;
    if (chosen.length === 0) {
      throw invalidInput("Nothing was started. Tick at least one finding.");
    }
    return this.start("Fix Findings", review, { findings: chosen.map(({ id }) => id) });
  }

  private async start(
    title: string,
    { id: from, mode, snapshot }: Detail,
    task: { goal: string } | { findings: string[] },
  ): Promise<Summary | undefined> {
    // A review has no confirmed commands to hand down.
    const commands =
      traitsOf({ mode }).isReview && snapshot
        ? await confirmCommands(this.daemon, title, {
            repository: snapshot.repository,
            base: snapshot.commit,
            from,
          })
        : {};
    if (!commands) return undefined;
    const request = { from, ...task, ...commands, workspace: workspaceFolders()[0] };
    return whileBusy("collaborations", () => this.daemon.call(collaborationMethods.start, request));
  }
}
