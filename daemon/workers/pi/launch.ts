import { mayReachOut } from "../../host/access";
import { folderAndThoseAbove } from "../../host/locations";
import type { SessionSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import { unsupported } from "../harness/adapter";
import type { SessionRequest } from "../harness/hidden-paths";
import { refuseLinkedInstructions } from "../harness/linked-instructions";
import { type ExtensionConfig, RESULT_TOOL } from "./extension";

const EFFORTS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
const INSTRUCTIONS = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const READ_ONLY_NOTE =
  "This session is read-only: use read, grep, find and ls. Commands and edits will be refused.";

const ISOLATION = [
  ...["--no-approve", "--no-mcp"],
  ...["--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files"],
  // Naming both keeps the user's SYSTEM.md and APPEND_SYSTEM.md out.
  ...["--system-prompt", "You work through the tools that you are given, and have no others."],
  ...["--append-system-prompt", ""],
];

/** All that is fixed when a process starts. A turn that needs anything else needs a new one. */
export interface Launch {
  cwd: string;
  args: string[];
  extension: ExtensionConfig;
}

export function launchFor(worker: WorkerSettings, request: SessionRequest): Launch {
  const { session } = request;
  const { model = worker.model, effort = worker.effort } = session;
  refuseLinkedInstructions(worker, request, folderAndThoseAbove(session.cwd), INSTRUCTIONS);
  const extension = extensionFor(request);
  const ours = extension.tools.map(({ name }) => name);
  const args = [
    ...worker.args,
    ...["--mode", "rpc"],
    ...accessArgs(session, ours),
    ...modelArgs(worker.provider, model),
    ...effortArgs(effort),
  ];
  return { cwd: session.cwd, args, extension };
}

function extensionFor({ session, resultSchema }: SessionRequest): ExtensionConfig {
  const instructions = [
    session.instructions,
    session.access === "read-only" && READ_ONLY_NOTE,
    resultSchema && `End your turn by calling ${RESULT_TOOL}.`,
  ];
  // Pi has no option for a result schema, but it validates a tool's arguments.
  const description = "Give your result. This ends your turn.";
  const resultTools = resultSchema
    ? [{ name: RESULT_TOOL, description, inputSchema: resultSchema, endsTurn: true }]
    : [];
  return {
    instructions: instructions.filter((part) => typeof part === "string").join("\n\n"),
    tools: [...session.tools, ...resultTools],
  };
}

/** A project's own extensions are code that runs unasked, so only `full` may load them. */
function accessArgs(session: SessionSpec, ours: string[]): string[] {
  switch (session.access) {
    case "confined":
      return [...ISOLATION, ...(ours.length > 0 ? ["--tools", ours.join(",")] : ["--no-tools"])];
    // The extension refuses the rest. A tool taken away here would stay away at a higher level,
    // because Pi keeps the list with the session.
    case "read-only":
      return ["--no-approve", "--no-mcp", "--tools", "+read,+grep,+find,+ls"];
    case "ask":
    case "write":
      return ["--no-approve", ...(mayReachOut(session) ? [] : ["--no-mcp"])];
    case "full":
      return [];
  }
}

export function modelArgs(provider: string | undefined, model: string | undefined): string[] {
  if (model) return [...(provider ? ["--provider", provider] : []), "--model", model];
  if (!provider) return [];
  throw unsupported(
    `Pi needs a model to go with the provider "${provider}". Set "model" in the config: \`pi --list-models\` lists them.`,
  );
}

/** Pi itself would only warn of an unknown one. */
function effortArgs(effort: string | undefined): string[] {
  if (!effort) return [];
  if (EFFORTS.includes(effort)) return ["--thinking", effort];
  throw unsupported(`Pi has no effort "${effort}". Choose one of: ${EFFORTS.join(", ")}.`);
}
