import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as z from "zod";
import { BridgeError, errorCodeSchema } from "../../daemon/protocol/errors";
import { withEditorProxy } from "./editor-proxy";

const TIMEOUT_MS = 5 * 60_000;

/** Makes the editor's own runtime act as Node. */
export const AS_NODE = { ELECTRON_RUN_AS_NODE: "1" };

const failureSchema = z.object({ error: z.object({ code: errorCodeSchema, message: z.string() }) });

/** Runs the bundled `agent-bridge`, for what must also work while there is no daemon. */
export async function runCommandLine<Report>(
  program: string,
  args: string[],
  schema: z.ZodType<Report>,
): Promise<Report> {
  const env = { ...withEditorProxy(process.env), ...AS_NODE, NODE_OPTIONS: undefined };
  const options = { env, cwd: homedir(), timeout: TIMEOUT_MS, windowsHide: true };
  const printed = await new Promise<string>((resolve, reject) => {
    // A failed check is an exit code of 1 with a whole report.
    execFile(process.execPath, [program, ...args, "--json"], options, (error, stdout) => {
      if (error && stdout.trim() === "") reject(new BridgeError("internal", error.message));
      else resolve(stdout);
    });
  });
  const report: unknown = JSON.parse(printed);
  const failure = failureSchema.safeParse(report).data?.error;
  if (failure) throw new BridgeError(failure.code, failure.message);
  return schema.parse(report);
}
