import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { saveCommands } from "../../../config/repositories";
import { BridgeError, invalidInput, option, wording } from "../../../protocol/errors";
import type { Commands } from "../../../repository/commands/project";
import { reviewChanges } from "../../../repository/commands/review";
import { type GivenCommands, withoutBlanks } from "../../../repository/commands/settle";
import { afterUserInput, requireUnfinished, resumeIfAnswered } from "../../engine/flow/controls";
import { closeItem, findById } from "../../engine/state/ledger";
import type { StoredRun } from "../../engine/state/stored-run";
import { codeOf, commandsOf, replaceCommands, updateCode } from "./code-state";
import { consentState } from "./consents";
import type { Workshop } from "./workshop";

/** Questions that other commands may make pointless. They are asked again if they still apply. */
const OUTDATED = ["failing_base", "commands", "unseen"];

export async function setCommands(workshop: Workshop, given: GivenCommands & { save: boolean }) {
  requireAtRest(workshop.stored);
  const { code } = workshop;
  const now = commandsOf(code);
  const commands: Commands = {
    folder: now.folder,
    test: given.testCommand ?? now.test,
    setup: given.setupCommand === undefined ? now.setup : given.setupCommand || null,
    build: given.buildCommand ?? now.build,
    checks: withoutBlanks({ ...now.checks, ...given.checks }),
  };
  const isSame = isDeepStrictEqual(commands, now);
  // A base that failed for want of a grant or a database is tried again with the same commands.
  if (isSame && !given.save && consentState(code, "failing_base") !== "asked") {
    throw invalidInput(
      wording`That changes no command. Name one, as with ${option("testCommand")}.`,
    );
  }
  if (commands.test === "") {
    throw invalidInput(wording`Name the test command with ${option("testCommand")}.`);
  }
  const notices =
    code.commit === code.base
      ? []
      : await reviewChanges((await workshop.workspace()).commits, code, commands);
  if (given.save) saveToConfig(workshop, commands);

  await workshop.change((stored) => {
    requireAtRest(stored);
    for (const { item, kind, granted } of codeOf(stored).consents) {
      const question = findById(stored.state.ledger, item);
      if (granted !== null || !OUTDATED.includes(kind) || question?.status !== "open") continue;
      const resolution = isSame ? "The commands are tried again." : "The commands were changed.";
      closeItem(stored, question, { by: "user", resolution });
    }
    replaceCommands(stored, commands, "given");
    updateCode(stored, { notices, proposal: null });
    afterUserInput(stored);
    resumeIfAnswered(stored);
  });
}

export function saveToConfig({ context, code }: Workshop, commands: Commands): void {
  saveCommands(
    context.config,
    context.paths.home,
    join(code.repository, commands.folder),
    commands,
  );
}

function requireAtRest(stored: StoredRun): void {
  requireUnfinished(stored);
  if (stored.run.status === "running") {
    throw new BridgeError("conflict", `Collaboration ${stored.id} is running. Pause it first.`);
  }
}
