import { z } from "zod";
import { detailSchema } from "../../../protocol/collaboration";
import { collaborationMethods as methods } from "../../../protocol/collaboration-api";
import { firstPage, nextOffset, offset, pageOfItems } from "../paging";
import { defineTool, READS, type Tool, withAgentText } from "./tool";

const messages = defineTool({
  name: "collaboration_messages",
  title: "Read the messages",
  description: `${methods.messages.description} While "more" is true, call again with the last message's id as "after".`,
  annotations: READS,
  input: methods.messages.params,
  output: withAgentText(methods.messages.result.shape),
  async run(input, { daemon }) {
    const all = await daemon.call(methods.messages, input);
    const shown = firstPage(all.messages);
    return { messages: shown, more: all.more || shown.length < all.messages.length };
  },
});

function listOf(field: "ledger" | "evidence", name: string, description: string): Tool {
  return defineTool({
    name: `collaboration_${name}`,
    title: `Read the ${name}`,
    description,
    annotations: READS,
    input: methods.get.params.extend({ offset }),
    output: withAgentText({ total: z.int(), nextOffset, items: detailSchema.shape[field] }),
    async run(input, { daemon }) {
      const run = await daemon.call(methods.get, { id: input.id });
      const { items, ...place } = pageOfItems<unknown>(run[field], input.offset);
      return { ...place, items: items as (typeof run)[typeof field] };
    },
  });
}

const sessions = defineTool({
  name: "collaboration_sessions",
  title: "Read the sessions",
  description:
    "Who holds each seat: the agent, its session id, model, effort and tokens, and whether it is confined to the bridge's tools.",
  annotations: READS,
  input: methods.get.params,
  output: detailSchema.pick({ id: true, seats: true }),
  run: (input, { daemon }) => daemon.call(methods.get, input),
});

export const recordTools = [
  messages,
  listOf(
    "ledger",
    "disagreements",
    "A run's disagreements, findings, uncertainties, tasks, comments and questions for the user: open, closed, or kept as dissent. What a review found in the code has the kind problem.",
  ),
  listOf(
    "evidence",
    "evidence",
    "The sources that the agents cite, each with its quotation and the other agent's check of it.",
  ),
  sessions,
];
