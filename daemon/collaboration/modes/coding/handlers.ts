import { isAbsolute } from "node:path";
import { saveCommands } from "../../../config/repositories";
import type { Adoption } from "../../../protocol/coding";
import type { codingMethods } from "../../../protocol/coding-api";
import type { Mode, Summary } from "../../../protocol/collaboration";
import { invalidInput } from "../../../protocol/errors";
import type { Handlers } from "../../../protocol/method";
import type { ActiveRuns } from "../../engine/active-run";
import type { Context } from "../../engine/context";
import type { RunStore } from "../../engine/state/run-store";
import { adoptOrUndo } from "./adoption";
import type { Cleaner } from "./cleaner";
import type { AdoptRequest } from "./committer";
import { changesOf, diffOf, fileOf, logOf } from "./results";
import { setCommands } from "./set-commands";
import { planCode } from "./start";
import type { Trials } from "./trials";
import { type Workshop, workshopOf } from "./workshop";

const WITH_A_CHANGE: Mode[] = ["collaborative_coding", "review"];

type CodingHandlers = Omit<Handlers<typeof codingMethods>, "trial" | "adopt"> & {
  adopt(request: AdoptRequest, callerGone?: AbortSignal): Promise<Adoption>;
};

export function createCodingHandlers(
  context: Context,
  runStore: RunStore,
  activeRuns: ActiveRuns,
  cleaner: Cleaner,
  trials: Trials,
  /** Has the run go on after a change from outside. */
  wake: (id: string) => Promise<Summary>,
): CodingHandlers {
  async function workshopFor(
    prefix: string,
    modes: Mode[] = ["collaborative_coding"],
  ): Promise<Workshop> {
    const { id, mode } = await runStore.view(prefix, ({ run }) => run);
    if (modes.includes(mode)) return workshopOf(activeRuns.of(id));
    const message = `Collaboration ${id} is a ${mode}: it has changed no code, and has no worktrees.`;
    throw invalidInput(message);
  }

  return {
    propose: async (request) => {
      const earlier =
        request.from === undefined ? undefined : runStore.read(runStore.resolve(request.from));
      const { code } = await planCode(
        context,
        request,
        earlier && runStore.lineageOf(earlier.state),
      );
      const { repository, base, testCommand, testCommandFrom, setupCommand } = code;
      return { repository, base, testCommand, testCommandFrom, setupCommand };
    },
    saveCommands: ({ folder, commands }) => {
      if (!isAbsolute(folder) || commands.test === "") {
        throw invalidInput("Give the project's absolute path, and a test command.");
      }
      saveCommands(context.config, context.paths.home, folder, commands);
      return { file: context.config.path };
    },
    setCommands: async (request) => {
      const workshop = await workshopFor(request.id);
      await setCommands(workshop, request);
      return wake(workshop.id);
    },
    cleanCaches: async () => ({ repositories: await cleaner.pruneCaches(Infinity) }),
    changes: async (request) => changesOf(await workshopFor(request.id, WITH_A_CHANGE), request),
    diff: async (request) => diffOf(await workshopFor(request.id, WITH_A_CHANGE), request),
    file: async (request) => fileOf(await workshopFor(request.id, WITH_A_CHANGE), request),
    log: async (request) => logOf(await workshopFor(request.id), request),
    adopt: (request, callerGone) =>
      trials.track(callerGone, async (signal) =>
        adoptOrUndo(await workshopFor(request.id), request, signal),
      ),
    clean: async ({ id, force }) =>
      cleaner.cleanOne((await workshopFor(id)).id, { force, dryRun: false, by: "user" }),
    cleanMany: async (request) => {
      const id = request.id === undefined ? undefined : (await workshopFor(request.id)).id;
      return { dryRun: request.dryRun, runs: await cleaner.cleanMany({ ...request, id }, "user") };
    },
  };
}
