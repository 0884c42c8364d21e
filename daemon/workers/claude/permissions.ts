import { z } from "zod";
import type { PermissionRequest } from "../../protocol/turn";
import type { TurnContext } from "../harness/adapter";
import type { ControlRequestOf, ToolInput } from "./wire";

const EDITORS = ["Edit", "Write", "NotebookEdit"];

const questionsSchema = z.array(
  z.object({ question: z.string(), options: z.array(z.object({ label: z.string() })) }),
);

/** Puts to the user what Claude Code will not do unasked. The user's own attachments need no leave. */
export async function decideToolUse(
  { tool_name: tool, input }: ControlRequestOf<"can_use_tool">,
  turn: TurnContext,
  cwd: string,
  attachments: Set<string>,
): Promise<object> {
  if (tool === "AskUserQuestion") return askQuestions(input, turn);
  const readsAttachment = tool === "Read" && attachments.has(String(input.file_path));
  if (readsAttachment || (await turn.requestPermission(permissionFor(tool, input, cwd)))) {
    return { behavior: "allow", updatedInput: input };
  }
  return { behavior: "deny", message: "The user did not allow this." };
}

/** The command, file, address or query that a call is about. */
export function subjectOf(input: ToolInput): string | undefined {
  const keys = ["command", "file_path", "notebook_path", "url", "query", "pattern", "skill"];
  return keys.map((key) => input[key]).find((value) => typeof value === "string");
}

function permissionFor(tool: string, input: ToolInput, cwd: string): PermissionRequest {
  const subject = subjectOf(input);
  if (subject && (tool === "Bash" || tool === "PowerShell")) {
    return { action: `run ${subject} in ${cwd}`, title: "Run a command", detail: subject, cwd };
  }
  if (subject && EDITORS.includes(tool)) {
    return { action: `change ${subject}`, title: "Change a file", detail: subject, cwd };
  }
  const detail = subject && ["Read", "WebFetch"].includes(tool) ? subject : JSON.stringify(input);
  return { action: `${tool} ${detail}`, title: `Use ${tool}`, detail, cwd };
}

async function askQuestions(input: ToolInput, turn: TurnContext): Promise<object> {
  const answers: [string, string][] = [];
  for (const { question, options } of questionsSchema.parse(input.questions)) {
    const labels = options.map(({ label }) => label);
    const answer = await turn.askQuestion({ text: question, options: labels });
    if (answer === null) break;
    answers.push([question, answer]);
  }
  if (answers.length === 0) return { behavior: "deny", message: "The user did not answer." };
  return { behavior: "allow", updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}
