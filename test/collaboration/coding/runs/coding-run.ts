import { NODE_PROJECT, playCoding } from "../../../support/coding-script";
import { type FileMap, TestRepository } from "../../../support/git-repository";
import type { Player } from "../../fake-agents";
import { openRig } from "../../rig";

interface Options {
  files?: FileMap;
  /** The repository's section of the config. */
  section?: object;
  request?: object;
}

/** A coding run on real Git and the real sandbox, not yet started. */
export async function codingRig(player?: Player, { files, section, request }: Options = {}) {
  const repo = new TestRepository({ ...NODE_PROJECT.files, ...files });
  const rig = await openRig(player);
  rig.agents.byTheBook = playCoding;
  rig.config = { repositories: { [repo.root]: section ?? {} } };
  const start = (more: object = {}) =>
    rig.start({ mode: "collaborative_coding", repository: repo.root, ...request, ...more });
  return { rig, repo, start };
}

export async function startCoding(player?: Player, options?: Options) {
  const run = await codingRig(player, options);
  await run.start();
  return run;
}

export function outcomes({ code }: any, purpose: string): string[] {
  return code.runs.filter((run) => run.purpose === purpose).map((run) => run.outcome);
}

export function paths(files: { path: string }[]): string[] {
  return files.map(({ path }) => path);
}
