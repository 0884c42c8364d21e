import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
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

export function deedOf(tool: string, input: ToolInput, cwd: string): Deed {
  if (SHELLS.includes(tool)) return { kind: "run", command: String(input.command) };
  const kind = FILE_TOOLS.get(tool)?.kind;
  if (kind) return { kind, paths: [resolveAsPi(pathOf(input), cwd)] };
  return { kind: "other", tool, detail: JSON.stringify(input) };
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
