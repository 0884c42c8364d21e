import type { Writable } from "node:stream";
import { execa } from "execa";
import { agentEnvironment } from "../../agents/environment";
import { withoutOthersSecrets } from "../../agents/secret-variables";
import { ConfigFile } from "../../config/config-file";
import { applyEnvFile } from "../../config/env-file";
import { messageOf } from "../../host/errors";
import { type Environment, type Paths, resolvePaths } from "../../host/paths";
import { ownIdentity, processIdentity } from "../../host/process-identity";
import { BridgeError } from "../../protocol/errors";
import type { ResultOf } from "../../protocol/method";
import { sessionMethods } from "../../protocol/session-api";
import { callDaemon, withDaemon } from "./daemon";
import type { Output } from "./output";

type Opened = ResultOf<typeof sessionMethods.openTerminal>;

/** Becomes the program, with the same pid, once it is told to. If this process dies first, it ends. */
const GATE = 'read go <&3 && exec "$@" 3<&-';

/** Runs the agent's own program on a thread's session. Resolves to its exit code. */
export async function openInTerminal(thread: string, output: Output): Promise<number> {
  const paths = resolvePaths();
  // On Windows the identity is a file in a folder that the daemon makes.
  await withDaemon(() => Promise.resolve());
  const holder = { pid: process.pid, identity: ownIdentity(paths.lockDir) ?? "" };
  const opened = await callDaemon(sessionMethods.openTerminal, { thread, holder });
  output.warn([
    `Opening ${opened.agent} in ${opened.cwd}, with your own settings and permissions.`,
    "The thread waits until you quit. What was said is then added to it, and to its chat thread if it has one.",
  ]);
  try {
    return await runProgram(opened, await environmentFor(opened, paths));
  } finally {
    await callDaemon(sessionMethods.terminalEnded, { loan: opened.loan });
    output.warn([`The thread ${thread} has its session again.`]);
  }
}

async function runProgram({ loan, cwd, command }: Opened, env: Environment): Promise<number> {
  const { program, args } = command;
  const options = { cwd, env, extendEnv: false, reject: false } as const;
  // On Windows a child ends with its parent, so this process can stay the holder.
  const child =
    process.platform === "win32"
      ? execa(program, args, { ...options, stdio: "inherit" })
      : execa("/bin/sh", ["-c", GATE, "sh", program, ...args], {
          ...options,
          stdio: ["inherit", "inherit", "inherit", "pipe"],
        });
  // Ctrl-C is the program's.
  process.on("SIGINT", () => undefined);
  const gate = (child.stdio as unknown[])[3] as Writable | undefined;
  if (gate && child.pid !== undefined) {
    try {
      const holder = { pid: child.pid, identity: processIdentity(child.pid) ?? "" };
      await callDaemon(sessionMethods.terminalStarted, { loan, holder });
      gate.end("go\n");
    } catch (error) {
      gate.end();
      await child;
      throw error;
    }
  }
  const { exitCode, signal, cause } = await child;
  if (exitCode !== undefined || signal !== undefined) return exitCode ?? 1;
  throw new BridgeError("agent_unavailable", `Could not run ${program}: ${messageOf(cause)}`);
}

/** The user's own, with what the bridge gives this agent. Its other secrets stay out. */
async function environmentFor({ agent, command }: Opened, paths: Paths): Promise<Environment> {
  const withFile = { ...process.env };
  const envFileNames = Object.keys(applyEnvFile(paths, withFile));
  const config = new ConfigFile(paths, withFile)
    .current()
    .agents.find(({ name }) => name === agent);
  if (!config) throw new BridgeError("bad_config", `${paths.configFile} has no agent "${agent}".`);
  const offered = agentEnvironment(config, withFile, paths.home);
  const { env: given } = await withoutOthersSecrets(config, offered, { paths, envFileNames });
  const forProgram = Object.entries(command.env).map(
    ([name, value]) => [name, value ?? undefined] as const,
  );
  return {
    ...process.env,
    ...given,
    ELECTRON_RUN_AS_NODE: undefined,
    ...Object.fromEntries(forProgram),
  };
}
