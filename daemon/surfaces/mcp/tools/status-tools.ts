import * as z from "zod";
import { blockingItems, openQuestions } from "../../../present/states";
import { codeDetailSchema, commandRunSchema } from "../../../protocol/coding";
import { type Detail, detailSchema } from "../../../protocol/collaboration";
import { collaborationMethods as methods } from "../../../protocol/collaboration-api";
import { upkeepMethods } from "../../../protocol/upkeep-api";
import { allowingRelativePaths } from "../client-paths";
import { firstPage } from "../paging";
import { runOutputOf, runSchema } from "../standing";
import { defineTool, READS, withAgentText } from "./tool";

const { gate, ledger, scope } = detailSchema.shape;

export const openItems = ledger.describe(
  "Open questions for the user, then what else blocks the run. collaboration_disagreements has all.",
);

export function openItemsOf(run: Detail): Detail["ledger"] {
  return firstPage([...new Set([...openQuestions(run), ...blockingItems(run)])]);
}

const codeSchema = codeDetailSchema.omit({ runs: true, consents: true }).extend({
  fileCount: z.int().describe("Of all changed files, of which a long list shows the first."),
  lastTest: commandRunSchema
    .pick({ commit: true, outcome: true, sandbox: true })
    .nullable()
    .describe("The daemon's own latest run of the tests on the change."),
});

function codeOf({ code }: Detail): z.input<typeof codeSchema> | null {
  if (!code) return null;
  const lastTest = code.runs.findLast(({ purpose }) => purpose === "gate") ?? null;
  return { ...code, files: firstPage(code.files), fileCount: code.files.length, lastTest };
}

const list = defineTool({
  name: "collaboration_list",
  title: "List collaborations",
  description: methods.list.description,
  annotations: READS,
  input: allowingRelativePaths(methods.list.params),
  output: withAgentText({
    ...methods.list.result.shape,
    collaborations: z.array(runSchema.omit({ next: true, budget: true, spent: true })),
  }),
  async run(input, { daemon, locate }) {
    const page = await daemon.call(methods.list, await locate(input));
    const collaborations = firstPage(page.collaborations.map(runOutputOf));
    const isCut = collaborations.length < page.collaborations.length;
    const nextCursor = isCut ? (collaborations.at(-1)?.id ?? null) : page.nextCursor;
    return { ...page, collaborations, nextCursor };
  },
});

const status = defineTool({
  name: "collaboration_status",
  title: "Where a collaboration stands",
  description:
    "Where one run stands: its phase, budget and scope, what is open, and the checks that it has yet to pass. For code, also the commit, the changed files and the tests.",
  annotations: READS,
  input: methods.get.params,
  output: withAgentText({
    ...runSchema.shape,
    scope,
    open: openItems,
    unmetChecks: gate,
    code: codeSchema.nullable(),
  }),
  async run(input, { daemon }) {
    const run = await daemon.call(methods.get, input);
    const unmetChecks = run.gate.filter((check) => !check.passed);
    return { ...run, ...runOutputOf(run), open: openItemsOf(run), unmetChecks, code: codeOf(run) };
  },
});

const disk = defineTool({
  name: "collaboration_disk",
  title: "Disk use",
  description: `${upkeepMethods.disk.description} collaboration_clean frees worktrees.`,
  annotations: READS,
  input: upkeepMethods.disk.params,
  output: upkeepMethods.disk.result,
  run: (input, { daemon }) => daemon.call(upkeepMethods.disk, input),
});

export const statusTools = [list, status, disk];
