import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { keptPaths } from "../client/kept-paths";
import { messageOf } from "../host/errors";
import type { Environment, Paths } from "../host/paths";
import type { SetupReport, Step } from "../protocol/setup-api";
import { ownershipOf } from "./own-file";
import { type InstallRecord, readInstallRecord, writeInstallRecord } from "./record";

export type Done = Omit<Step, "name">;

/** One run of `install` or `uninstall`. A dry run takes the same decisions, and acts on none. */
export class Setup {
  readonly kept: ReturnType<typeof keptPaths>;
  readonly record: InstallRecord;
  readonly notes: string[] = [];
  private readonly steps: Step[] = [];

  constructor(
    readonly paths: Paths,
    readonly env: Environment,
    readonly dryRun: boolean,
  ) {
    this.kept = keptPaths(paths.home);
    this.record = readInstallRecord(paths.home) ?? { folders: {}, clients: [], createdFolders: [] };
  }

  get failed(): boolean {
    return this.steps.some(({ outcome }) => outcome === "failed");
  }

  report(): SetupReport {
    return { ok: !this.failed, dryRun: this.dryRun, steps: this.steps, notes: this.notes };
  }

  /** A failure is reported, and does not keep the next step from running. */
  async step(name: string, work: () => Done | Promise<Done>): Promise<void> {
    try {
      this.steps.push({ name, ...(await work()) });
    } catch (error) {
      this.steps.push({ name, outcome: "failed", detail: messageOf(error) });
    }
  }

  async change(act: () => unknown): Promise<void> {
    if (!this.dryRun) await act();
  }

  /** Called before what it names is made, so that an interrupted run can be undone too. */
  remember(news: Partial<InstallRecord>): void {
    Object.assign(this.record, news);
    if (this.dryRun) return;
    this.record.createdFolders.push(...this.unrecorded(this.kept.folder));
    mkdirSync(this.kept.folder, { recursive: true });
    writeInstallRecord(this.paths.home, this.record);
  }

  makeFolder(folder: string): void {
    this.remember({ createdFolders: [...this.record.createdFolders, ...this.unrecorded(folder)] });
    if (!this.dryRun) mkdirSync(folder, { recursive: true });
  }

  /** The text must be sealed. */
  async writeOwnFile(path: string, text: string, mode = 0o644): Promise<Done> {
    const ownership = ownershipOf(path);
    if (ownership === "theirs") {
      return { outcome: "kept", detail: `${path} is your own. To get ours, move it away.` };
    }
    const isUsable = () => (statSync(path).mode & 0o700) === (mode & 0o700);
    if (ownership === "ours" && readFileSync(path, "utf8") === text && isUsable()) {
      return { outcome: "unchanged", detail: path };
    }
    this.makeFolder(dirname(path));
    await this.change(() => writeFileAtomic(path, text, { mode }));
    return { outcome: ownership === "ours" ? "updated" : "added", detail: path };
  }

  async removeOwnFile(path: string): Promise<Done> {
    const ownership = ownershipOf(path);
    if (ownership === "absent") return { outcome: "unchanged", detail: `${path} is not there.` };
    if (ownership === "theirs") return { outcome: "kept", detail: `${path} is your own.` };
    await this.change(() => rmSync(path));
    return { outcome: "removed", detail: path };
  }

  /** The folder and those above it, as far as they are still to be made. */
  private unrecorded(folder: string): string[] {
    const missing = [];
    for (let path = folder; !existsSync(path); path = dirname(path)) missing.push(path);
    return missing.filter((path) => !this.record.createdFolders.includes(path));
  }
}
