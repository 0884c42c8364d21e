import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { eventually, PROJECT_ROOT, type TestBridge } from "./daemon";
import { locate } from "./needs";

export const CLI = [process.execPath, join(PROJECT_ROOT, "dist/cli.js")];

/** A command in a pseudo-terminal, in the bridge's throwaway home. */
export function inTerminal(bridge: TestBridge, command: string[], cwd = bridge.home) {
  const relay = join(PROJECT_ROOT, "test/support/terminal.py");
  const env = { ...bridge.env, TERM: "xterm-256color" };
  const options = { env, extendEnv: false, cwd, reject: false, buffer: false };
  const child = execa(locate("python")!, [relay, ...command], options);
  let written = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => (written += chunk));
  // Programs move the cursor in place of writing spaces.
  const packed = (text: string) => stripVTControlCharacters(text).replace(/\s+/g, "");
  const terminal = {
    exited: child.then(({ exitCode }) => exitCode),
    async shows(text: string) {
      const isShown = () => packed(written).includes(packed(text));
      await eventually(() => expect(isShown() || child.stdout.readableEnded, written).toBe(true));
      expect(packed(written)).toContain(packed(text));
    },
    press: (keys: string) => void child.stdin.write(keys),
    /** For a full-screen program, which would take Enter right behind the text as part of a paste. */
    async enter(text: string) {
      written = "";
      terminal.press(`\u001b[200~${text}\u001b[201~`);
      await terminal.shows(text);
      terminal.press("\r");
    },
    async hangUp() {
      child.stdin.end();
      await child;
    },
  };
  onTestFinished(terminal.hangUp);
  return terminal;
}
