import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { StoredSessions } from "../../../daemon/workers/harness/adapter";
import type { Control } from "./control";
import type { Sessions } from "./sessions";

/** It notes its environment, takes one line and ends. */
const PROGRAM = 'env > "$0.env"; echo "Terminal $$ is ready."; read line; echo "$line" >> "$0"';

export function storedSessions(control: Control, sessions: Sessions): StoredSessions {
  const saidIn = (resume: any) => join(control.dir, `said-${resume.id}`);
  return {
    list: async () => control.behaviour().ownSessions ?? [],
    async copy(_id, spec) {
      const id = sessions.open(spec);
      sessions.release(spec.key);
      return { resume: { id }, sessionId: id };
    },
    terminal: async ({ resume }) => ({
      program: "/bin/sh",
      args: ["-c", PROGRAM, saidIn(resume)],
      env: {},
    }),
    async read({ resume, since }) {
      if (control.behaviour().unreadable) throw new Error("Scripted: the file is damaged.");
      const file = saidIn(resume);
      const lines = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
      return {
        exchanges: lines.map((user) => ({ user, answer: "Heard.", at: since })),
        more: false,
      };
    },
  };
}
