import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { scratchFolder } from "./scratch";

/** Contents by path; null deletes. */
export type FileMap = Record<string, string | Buffer | null>;

export function writeFiles(root: string, files: FileMap): void {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    if (content === null) fs.rmSync(file, { recursive: true });
    else fs.writeFileSync(file, content);
  }
}

/** Writes shell scripts that can be run. Each is given without its `#!` line. */
export function writeScripts(root: string, scripts: Record<string, string>): void {
  for (const [path, text] of Object.entries(scripts)) {
    writeFiles(root, { [path]: `#!/bin/sh\n${text}\n` });
    fs.chmodSync(join(root, path), 0o755);
  }
}

export function readText(root: string, path: string): string {
  return fs.readFileSync(join(root, path), "utf8");
}

/** Every entry under a folder, with its mode and the hash of its content. */
export function folderState(root: string, skip = /^$/): Record<string, string> {
  const state: Record<string, string> = {};
  for (const entry of fs.readdirSync(root, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (skip.test(relative(root, file))) continue;
    const content = entry.isFile() ? fs.readFileSync(file) : "";
    const hash = createHash("sha256").update(content).digest("hex");
    state[relative(root, file)] = `${fs.lstatSync(file).mode} ${hash}`;
  }
  return state;
}

/** A user's repository, on `main`, that owes nothing to this machine's Git settings. */
export class TestRepository {
  readonly root: string;

  constructor(files?: FileMap, initOptions: string[] = [], parent = scratchFolder()) {
    this.root = join(parent, "my project");
    fs.mkdirSync(this.root);
    this.git("init", "-q", "-b", "main", "--template=", ...initOptions);
    writeFiles(this.root, {
      ".git/config": `${readText(this.root, ".git/config")}[user]\nname = Test User\nemail = user@example.test\n`,
    });
    if (files) this.commit(files);
  }

  git(...args: string[]): string {
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
    const output = execFileSync("git", args, { cwd: this.root, env, stdio: "pipe" });
    return output.toString().trimEnd();
  }

  commit(files: FileMap, message = "A change"): string {
    writeFiles(this.root, files);
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** The state of everything but what a run may add: objects, and refs of its own. */
  usersState(): Record<string, string> {
    return folderState(this.root, /^\.git\/(objects|refs\/agent-bridge)/);
  }
}
