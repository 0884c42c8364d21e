import * as z from "zod";
import { coverageInWords } from "../../../present/review-wording";
import { traitsOf } from "../../../present/modes";
import { detailSchema } from "../../../protocol/collaboration";
import { collaborationMethods as methods } from "../../../protocol/collaboration-api";
import { invalidInput } from "../../../protocol/errors";
import { firstPage, nextOffset, offset, pageOfItems } from "../paging";
import { approvalOf, approvalSchema } from "../standing";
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

const findings = defineTool({
  name: "collaboration_findings",
  title: "Read a review's findings",
  description:
    "The list of a review, the gravest first: each finding's file, line, severity and checked quotation, and whether both agents stand behind it.",
  annotations: READS,
  input: methods.get.params.extend({ offset }),
  output: withAgentText({
    ...approvalSchema.shape,
    coverage: z.string().describe("What was reviewed. Pass it on to the user."),
    total: z.int(),
    nextOffset,
    items: detailSchema.shape.findings,
  }),
  async run(input, { daemon }) {
    const run = await daemon.call(methods.get, { id: input.id });
    if (!traitsOf(run).isReview || !run.snapshot) {
      throw invalidInput(`${run.id} is no review. Use collaboration_result.`);
    }
    const coverage = coverageInWords(run.snapshot);
    return { ...approvalOf(run), coverage, ...pageOfItems(run.findings, input.offset) };
  },
});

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
    "A run's disagreements, findings, uncertainties, tasks, comments and questions for the user: open, closed, or kept as dissent.",
  ),
  listOf(
    "evidence",
    "evidence",
    "The sources that the agents cite, each with its quotation and the other agent's check of it.",
  ),
  findings,
  sessions,
];
