import { isAbsolute } from "node:path";
import { removeFolder } from "../../../host/remove-folder";
import type { Trial } from "../../../protocol/coding";
import { invalidInput } from "../../../protocol/errors";
import { type TrialRequest, trialsDir, tryRepository } from "../../../repository/testing/trial";
import { type Context, searchPathFor } from "../../engine/context";

/** Trial runs of repositories. None is stored, and none outlives its caller or the daemon. */
export class Trials {
  private readonly closing = new AbortController();

  constructor(
    private readonly context: Context,
    private readonly underWay: Set<Promise<unknown>>,
  ) {}

  run(
    request: TrialRequest & { subject: string; searchPath?: string },
    callerGone: AbortSignal,
  ): Promise<Trial> {
    const { paths, config, sandbox, events, newId } = this.context;
    if (!isAbsolute(request.repository)) {
      throw invalidInput("Give the repository's absolute path.");
    }
    return this.track(callerGone, (signal) =>
      tryRepository(
        { ...request, searchPath: searchPathFor(this.context, request.searchPath) },
        {
          stateDir: paths.stateDir,
          config: config.current(),
          sandbox,
          id: newId(),
          signal,
          onEvent: (payload) =>
            events.broadcast({ topic: "trial", subject: request.subject, payload }),
        },
      ),
    );
  }

  /** Also for other work that runs commands outside a run. */
  track<Result>(
    callerGone: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const { signal: closing } = this.closing;
    const working = work(callerGone ? AbortSignal.any([callerGone, closing]) : closing);
    this.underWay.add(working);
    return working.finally(() => this.underWay.delete(working));
  }

  removeLeftovers(): Promise<void> {
    return removeFolder(trialsDir(this.context.paths.stateDir));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.underWay);
  }
}
