import type { DaemonClient } from "../../../client/client";
import { lookUntil } from "../../../client/following";
import type { Detail } from "../../../protocol/collaboration";
import { collaborationMethods as methods } from "../../../protocol/collaboration-api";
import { standing } from "../../../present/wording";
import { runOutputOf, runSchema } from "../standing";
import { openItems, openItemsOf } from "./status-tools";
import { defineTool, READS, withAgentText } from "./tool";
import { HEARTBEAT_MS, waitMsOf, waitSeconds } from "./waiting";

export const waitTool = defineTool({
  name: "collaboration_wait",
  title: "Wait for a collaboration",
  description:
    "Wait until a run ends, pauses or needs the user, or until the time is up. While its status is still running, call this again. Giving up a wait does not stop the run.",
  annotations: READS,
  input: methods.summary.params.extend({ seconds: waitSeconds }),
  output: withAgentText({ ...runSchema.shape, open: openItems }),
  async run({ id, seconds }, { daemon, signal, report }) {
    const timeUp = new AbortController();
    const stop = () => timeUp.abort();
    const timer = setTimeout(stop, waitMsOf(seconds));
    signal.addEventListener("abort", stop);
    try {
      const run = await daemon.use((client) => follow(client, id, timeUp.signal, report));
      return { ...runOutputOf(run), open: run.status === "running" ? [] : openItemsOf(run) };
    } finally {
      clearTimeout(timer);
    }
  },
});

/** Throws `daemon_unavailable` if the connection is lost. */
async function follow(
  client: DaemonClient,
  prefix: string,
  timeUp: AbortSignal,
  report: (message: string) => void,
): Promise<Detail> {
  const { id } = await client.call(methods.summary, { id: prefix });
  const look = async () => {
    const run = await client.call(methods.summary, { id });
    if (run.status !== "running" || timeUp.aborted) return client.call(methods.get, { id });
    report(standing(run));
    return undefined;
  };
  const alsoWhen = { signal: timeUp, everyMs: HEARTBEAT_MS };
  return lookUntil(client, { topic: "collaboration", subject: id }, look, alsoWhen);
}
