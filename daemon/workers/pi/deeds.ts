import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { diffOfReplacements, diffOfWrite } from "../harness/edit-diff";
import type { Deed } from "../harness/gatekeeper";
import type { ToolInput } from "./wire";

const SHELLS = ["bash", "powershell"];
const FILE_TOOLS = new Map<string, { kind: "read" | "search" | "change"; verb: string }>([
  ["read", { kind: "read", verb: "Reading" }],
  ["ls", { kind: "read", verb: "Listing" }],
  ["find", { kind: "read", verb: "Looking in" }],
  ["grep", { kind: "search", verb: "Searching" }],
  ["edit", { kind: "change", verb: "Changing" }],
  ["write", { kind: "change", verb: "Changing" }],
]);

const replacementsSchema = z.array(z.object({ oldText: z.string(), newText: z.string() }));

export function deedOf(tool: string, input: ToolInput, cwd: string): Deed {
  if (SHELLS.includes(tool)) return { kind: "run", command: String(input.command) };
  const kind = FILE_TOOLS.get(tool)?.kind;
  if (!kind) return { kind: "other", tool, detail: JSON.stringify(input) };
  const path = resolveAsPi(pathOf(input), cwd);
  return { kind, paths: [path], diff: () => diffOf(tool, input, path, cwd) };
}

function diffOf(tool: string, input: ToolInput, path: string, cwd: string): string | undefined {
  if (tool === "write") return diffOfWrite(cwd, path, String(input.content));
  const edits = replacementsSchema.safeParse(input.edits ?? [input]).data;
  return edits && diffOfReplacements(cwd, path, edits);
}

export function summaryOf(tool: string, input: ToolInput): string {
  if (SHELLS.includes(tool)) return `Running ${String(input.command)}`;
  const verb = FILE_TOOLS.get(tool)?.verb;
  return verb ? `${verb} ${pathOf(input)}` : `Using ${tool}`;
}

function pathOf({ path }: ToolInput): string {
  return typeof path === "string" ? path : ".";
}

/** Pi's tools take all of these spellings, so a check of the path has to as well. */
function resolveAsPi(spelled: string, cwd: string): string {
  const path = spelled
    .replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ")
    .replace(/^@/, "")
    .replace(/^~(?=$|[\\/])/, () => homedir());
  return resolve(cwd, path.startsWith("file://") ? fileURLToPath(path) : path);
}
