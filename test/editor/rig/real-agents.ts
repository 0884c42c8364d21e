import { afterAll } from "vitest";
import { NODE_PROJECT } from "../../support/coding-script";
import { type FileMap, TestRepository } from "../../support/git-repository";
import { setUpRealAgents } from "../../support/real-agents";
import {
  type ScriptedModel,
  type ScriptedTurn,
  startScriptedModel,
  turns,
} from "../../support/scripted-model";
import { bridge, shareWindow } from "./story";

type Player = (turn: ScriptedTurn) => Promise<string>;

/** The folder that the window has open. */
export let repo: TestRepository;
let player: Player;

/** One window on a repository, with the real agent programs on the scripted model. */
export function shareWindowWithRealAgents(): void {
  let model: ScriptedModel;
  afterAll(() => model?.close());
  shareWindow({
    async prepare() {
      model = await startScriptedModel(turns((turn) => player(turn)));
      const { env } = setUpRealAgents({ home: bridge.home, modelUrl: model.url });
      Object.assign(bridge.env, env, { PATH: bridge.env.PATH });
      repo = new TestRepository(NODE_PROJECT.files, [], bridge.home);
      return repo.root;
    },
  });
}

/** Takes back what earlier chapters did to the repository, and commits these files. */
export function resetRepository(files: FileMap): void {
  repo.git("checkout", "--force", "-B", "main", repo.git("rev-list", "--max-parents=0", "HEAD"));
  repo.git("clean", "--force", "-d");
  repo.commit(files);
}

/** What the model does from now on. */
export function scriptModel(play: Player): void {
  player = play;
}
