import { DESCRIPTION, NODE_PROJECT, playCoding } from "../../../support/coding-script";
import { type FileMap, TestRepository } from "../../../support/git-repository";
import { except, type Player, prose, type Turn } from "../../fake-agents";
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

/** The author writes these files, or deletes them for null, and nobody ever changes anything else. */
export function writing(files: Record<string, string | null>): Player {
  const submit = async ({ call, draftVersion }: Turn) => {
    if (draftVersion === 0) {
      for (const [path, content] of Object.entries(files)) {
        await (content === null
          ? call("file_delete", { path })
          : call("file_write", { path, content }));
      }
      await call("draft_write", { base_version: 0, content: DESCRIPTION, reason: "Fix" });
    }
    await call("draft_submit", {});
    return prose("Done.");
  };
  return except({ "initiator draft": submit, "peer draft": submit, "initiator revise": submit });
}

export function outcomes({ code }: any, purpose: string): string[] {
  return code.runs.filter((run) => run.purpose === purpose).map((run) => run.outcome);
}
