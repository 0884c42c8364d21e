import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { readRecord, writePrivateFile } from "../../host/state-folder";
import { type Opinion, opinionSchema } from "../../protocol/opinion-api";

const KEPT_MS = 24 * 60 * 60_000;

/** Opinions are kept only to be collected, so each is a file that lasts a day. */
export class OpinionFiles {
  private readonly dir: string;

  constructor(stateDir: string) {
    this.dir = join(stateDir, "opinions");
  }

  read(id: string): Opinion | undefined {
    return readRecord(join(this.dir, `${id}.json`), opinionSchema);
  }

  write(opinion: Opinion): void {
    writePrivateFile(join(this.dir, `${opinion.id}.json`), JSON.stringify(opinion));
  }

  /** Also makes the folder, if it is missing. */
  removeOld(now: number): void {
    mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    for (const path of readdirSync(this.dir).map((name) => join(this.dir, name))) {
      if (now - statSync(path).mtimeMs > KEPT_MS) rmSync(path, { force: true });
    }
  }
}
