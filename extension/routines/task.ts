import type { ParamsOf } from "../../daemon/protocol/method";
import type { routineMethods } from "../../daemon/protocol/routine-api";

export type TaskRequest = ParamsOf<typeof routineMethods.add>["task"];

type Worker = { agent: string } | { seats: Record<"initiator" | "peer", { agent: string }> };

/** What a routine reads: a folder as it is, a ref of its repository, or neither. */
export interface Place {
  folder?: string;
  ref?: string;
}

export function taskOf(
  prompt: string,
  worker: Worker,
  { folder, ref }: Place,
  workspace: string | undefined,
): TaskRequest {
  if ("agent" in worker) return { kind: "agent", agent: worker.agent, prompt, cwd: folder, ref };
  return {
    kind: "collaboration",
    goal: prompt,
    ...worker.seats,
    workspace,
    repository: folder,
    base: ref,
  };
}
