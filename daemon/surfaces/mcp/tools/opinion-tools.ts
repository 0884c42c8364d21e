import * as z from "zod";
import type { DaemonClient } from "../../../client/client";
import { type Opinion, opinionMethods, opinionSchema } from "../../../protocol/opinion-api";
import { allowingRelativePaths } from "../client-paths";
import { nextOffset, offset, pageOfText } from "../paging";
import { type Call, CHANGES, defineTool, READS, withAgentText } from "./tool";
import { HEARTBEAT_MS, waitMsOf, waitSeconds } from "./waiting";

const output = withAgentText({
  approved: z.boolean().describe("Always false: an opinion is one agent's."),
  outcome: z.string().describe("The same in words, to pass on to the user."),
  next: z.string().describe("What to do now."),
  ...opinionSchema.omit({ progress: true }).shape,
  nextOffset,
});

const ask = defineTool({
  name: "second_opinion",
  title: "Get a second opinion",
  description:
    "Ask the other agent one question, such as whether a plan, a diagnosis or your uncommitted change is right. It takes one turn, in which it reads your context and the workspace's repository with its uncommitted work. It cannot see this chat, run anything or change anything. The answer is one agent's opinion, and is never approved. If the status is still running, call second_opinion_wait. If this call times out, repeat it unchanged, which takes no second turn. It spends the user's quota with that agent, and sends the code to its provider.",
  annotations: { ...CHANGES, openWorldHint: true },
  input: allowingRelativePaths(
    opinionMethods.ask.params.omit({ caller: true }).extend({ seconds: waitSeconds }),
  ),
  output,
  async run({ seconds, ...input }, call) {
    const deadline = performance.now() + waitMsOf(seconds);
    const request = await call.locate({ workspace: ".", ...input, caller: call.clientName });
    const opinion = await call.daemon.use(async (client) => {
      const { id } = await client.call(opinionMethods.ask, request);
      return follow(client, id, deadline, call);
    });
    return outputOf(opinion, 0);
  },
});

const wait = defineTool({
  name: "second_opinion_wait",
  title: "Collect a second opinion",
  description:
    "Wait for an opinion that is still running, or read a further page of its answer. It takes no further turn. Giving up a wait does not stop the agent.",
  annotations: READS,
  input: opinionMethods.get.params.pick({ id: true }).extend({ seconds: waitSeconds, offset }),
  output,
  async run(input, call) {
    const deadline = performance.now() + waitMsOf(input.seconds);
    const opinion = await call.daemon.use((client) => follow(client, input.id, deadline, call));
    return outputOf(opinion, input.offset);
  },
});

async function follow(client: DaemonClient, id: string, deadline: number, call: Call) {
  for (;;) {
    const msLeft = Math.max(Math.ceil(deadline - performance.now()), 0);
    const waitMs = Math.min(msLeft, HEARTBEAT_MS);
    const opinion = await client.call(opinionMethods.get, { id, waitMs });
    if (opinion.status !== "running" || waitMs === msLeft || call.signal.aborted) return opinion;
    call.report(`${opinion.agent}: ${opinion.progress ?? "Thinking"}`);
  }
}

function outputOf(opinion: Opinion, start: number): z.input<typeof output> {
  const page = opinion.answer === null ? undefined : pageOfText(opinion.answer, start);
  return {
    approved: false,
    ...wordsFor(opinion),
    ...opinion,
    answer: page?.content ?? null,
    nextOffset: page?.nextOffset ?? null,
  };
}

function wordsFor({ status, agent }: Opinion) {
  return {
    running: {
      outcome: `NOT APPROVED: ${agent} has not answered yet.`,
      next: "Call second_opinion_wait with this id.",
    },
    answered: {
      outcome: `NOT APPROVED: this is the opinion of one agent, ${agent}, by reading alone. Nobody has checked it.`,
      next: `Weigh it, and tell the user what ${agent} said and where you disagree, with any caveats. If nextOffset is not null, read on with second_opinion_wait.`,
    },
    failed: {
      outcome: `NOT APPROVED: ${agent} gave no opinion.`,
      next: "Tell the user the problem. Do not answer in that agent's name.",
    },
  }[status];
}

export const opinionTools = [ask, wait];
