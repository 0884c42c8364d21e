import { join } from "node:path";
import { type CodeDetail, codeRecordSchema, treeNameSchema } from "../../protocol/coding";
import type { Code } from "./code-state";

export function codeDetailOf(code: Code, worktreesDir: string): CodeDetail {
  const names = code.stage === "ready" ? treeNameSchema.options : [];
  return {
    ...codeRecordSchema.parse(code),
    worktrees: names.map((name) => ({ name, path: join(worktreesDir, name) })),
    adoptions: code.adoptions,
  };
}
