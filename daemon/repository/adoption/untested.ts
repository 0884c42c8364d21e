// Commits a change that no run stands behind: through the user's hooks, with no tests and no approval.
import { join } from "node:path";
import { repositoryConfig } from "../../config/repositories";
import type { Config } from "../../config/schema";
import type { Clock } from "../../host/clock";
import { newId } from "../../host/ids";
import type { Adoption } from "../../protocol/coding";
import { option, wording } from "../../protocol/errors";
import { settleCommands } from "../commands/settle";
import { logsOnly } from "../environment/shell";
import type { Sandbox } from "../sandbox/sandbox";
import type { OwnChange } from "../snapshots/own-change";
import type { Checkout } from "../snapshots/starting-point";
import { trialsDir } from "../testing/trial";
import { adopt, type AdoptionMethod } from "./adopt";
import { AsUser } from "./as-user";
import { Vetting } from "./vetting";

export interface UntestedOrder {
  method: AdoptionMethod & { as: "commit" | "merge" };
  runsHooks: boolean;
  config: Config;
  sandbox: Sandbox;
  stateDir: string;
  /** For the hooks' output. */
  logsDir: string;
  clock: Clock;
  signal: AbortSignal;
}

export async function adoptUntested(
  { head, base, commit, ...checkout }: OwnChange & Checkout,
  { method, runsHooks, config, sandbox, stateDir, logsDir, clock, signal }: UntestedOrder,
): Promise<Adoption> {
  const { store } = checkout;
  const { env } = sandbox.host;
  const searchPath = env.PATH ?? "";
  // From the user's own commit, since set-up for the hooks has the network.
  const { commands } = await settleCommands(config, checkout, head, { searchPath });
  const grants = repositoryConfig(config, store.user.root, commands.folder);
  const timeoutMs = config.sessions.coding_agent_timeout_ms;
  const attempt = newId();
  const dir = join(trialsDir(stateDir), attempt);
  const vetting = new Vetting({
    store,
    sandbox,
    settings: () => ({ commands, grants, searchPath, timeoutMs }),
    record: logsOnly(join(logsDir, `commit-${attempt}`)),
    stateDir,
    dir,
    signal,
    tested: { commit, dir, hasOwnEnvironment: false, acceptsKnownFailures: false },
    // The agent may have changed a hook in the working files.
    applied: [{ base, commit }],
    runsHooks,
    runsTests: false,
    onFailure: [],
  });
  const asUser = new AsUser(store.user.root, env, signal);
  const uncommittedOn = base === head ? null : head;
  const { files, ...outcome } = await adopt(store, { base, commit, uncommittedOn }, method, {
    asUser,
    vet: (proposal) => vetting.vet(proposal),
    onConflict: wording`Commit it to a new branch instead, with ${option("branch")}.`,
  });
  return {
    ...outcome,
    as: method.as,
    approved: false,
    file: null,
    at: clock.now(),
    withUncommitted: method.as === "commit" && method.withUncommitted === true && base !== head,
    tested: "The bridge ran no tests on it.",
    hooks: vetting.hooks,
    signed: vetting.hooks && (await asUser.signs()),
  };
}
