import type { codingMethods } from "../../protocol/coding-api";
import type { Mode } from "../../protocol/collaboration";
import { BridgeError } from "../../protocol/errors";
import type { Handlers } from "../../protocol/method";
import type { Context } from "../context";
import type { Boards } from "../state/boards";
import type { Cleaner } from "./cleaner";
import { adoptResult, changesOf, fileOf, logOf } from "./results";
import { planCode } from "./start";
import type { Site, Sites } from "../site";

const WITH_A_CHANGE: Mode[] = ["collaborative_coding", "review"];

export function createCodingHandlers(
  context: Context,
  boards: Boards,
  sites: Sites,
  cleaner: Cleaner,
): Handlers<typeof codingMethods> {
  async function siteOf(prefix: string, modes: Mode[] = ["collaborative_coding"]): Promise<Site> {
    await boards.settled();
    const { id, mode } = boards.read(boards.resolve(prefix)).run;
    if (modes.includes(mode)) return sites.of(id);
    const message = `Collaboration ${id} is a ${mode}: it has changed no code, and has no worktrees.`;
    throw new BridgeError("invalid_input", message);
  }

  return {
    propose: async (request) => {
      const code = await planCode(context.config.current(), request);
      const { repository, base, testCommand, testCommandFrom, setupCommand } = code;
      return { repository, base, testCommand, testCommandFrom, setupCommand };
    },
    changes: async (request) => changesOf(await siteOf(request.id, WITH_A_CHANGE), request),
    file: async (request) => fileOf(await siteOf(request.id, WITH_A_CHANGE), request),
    log: async (request) => logOf(await siteOf(request.id), request),
    adopt: async (request) => adoptResult(await siteOf(request.id), request),
    clean: async ({ id, force }) =>
      cleaner.cleanOne((await siteOf(id)).id, { force, dryRun: false, by: "user" }),
    cleanMany: async (request) => {
      const id = request.id === undefined ? undefined : (await siteOf(request.id)).id;
      return { dryRun: request.dryRun, runs: await cleaner.cleanMany({ ...request, id }, "user") };
    },
  };
}
