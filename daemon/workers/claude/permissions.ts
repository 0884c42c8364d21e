import { homedir } from "node:os";
import * as z from "zod";
import { resolveUserPath } from "../../host/paths";
import type { TurnContext } from "../harness/adapter";
import { diffOfReplacements, diffOfWrite } from "../harness/edit-diff";
import type { Deed, Gatekeeper } from "../harness/gatekeeper";
import type { ControlRequestOf, ToolInput } from "./wire";

const questionsSchema = z.array(
  z.object({ question: z.string(), options: z.array(z.object({ label: z.string() })) }),
);

/** Decides on what Claude Code will not do unasked. */
export async function decideToolUse(
  { tool_name: tool, input }: ControlRequestOf<"can_use_tool">,
  turn: TurnContext,
  cwd: string,
  gatekeeper: Gatekeeper,
): Promise<object> {
  if (tool === "AskUserQuestion") return askQuestions(input, turn);
  const message = await gatekeeper.refusal(deedOf(tool, input, cwd));
  return message ? { behavior: "deny", message } : { behavior: "allow", updatedInput: input };
}

/** The command, file, address or query that a call is about. */
export function subjectOf(input: ToolInput): string | undefined {
  const keys = ["command", "file_path", "notebook_path", "url", "query", "pattern", "skill"];
  return keys.map((key) => input[key]).find((value) => typeof value === "string");
}

function deedOf(tool: string, input: ToolInput, cwd: string): Deed {
  const subject = subjectOf(input) ?? "";
  const absolute = (path: string, base = cwd) => resolveUserPath(path.trim(), homedir(), base);
  const folder = absolute(typeof input.path === "string" ? input.path : ".");
  switch (tool) {
    case "Bash":
    case "PowerShell":
      return { kind: "run", command: subject };
    case "Read":
      return { kind: "read", paths: [absolute(subject)] };
    case "Glob":
      return { kind: "read", paths: [absolute(subject, folder)] };
    case "Grep":
      return { kind: "search", paths: [folder] };
    case "Edit":
    case "Write":
    case "NotebookEdit": {
      const path = absolute(subject);
      return { kind: "change", paths: [path], diff: () => diffOf(input, path, cwd) };
    }
    case "WebFetch":
      return { kind: "fetch", tool, detail: subject };
    default:
      return { kind: "other", tool, detail: JSON.stringify(input) };
  }
}

function diffOf(input: ToolInput, path: string, cwd: string): string | undefined {
  const { content, old_string: oldText, new_string: newText, replace_all: all } = input;
  if (typeof content === "string") return diffOfWrite(cwd, path, content);
  if (typeof oldText !== "string" || typeof newText !== "string") return undefined;
  if (oldText === "") return diffOfWrite(cwd, path, newText);
  return diffOfReplacements(cwd, path, [{ oldText, newText, everywhere: all === true }]);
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
