import { deferred, type Deferred } from "../../../daemon/host/deferred";
import type { Post } from "../../support/mattermost/model";
import { type ChatRig, preparedChat } from "../../support/mattermost/rig";
import { realBridge } from "../../support/real-bridge";
import type { Script } from "../../support/scripted-model";

/** The model's whole answer to "Question 7?" is "Answer 7." */
export const instantAnswers: Script = ({ prompt }) =>
  `Answer ${/Question (\d+)\?\s*$/.exec(prompt)?.[1]}.`;

/** Posts numbered questions, and times each until the request that posts its answer arrives. */
export class Asker {
  private readonly awaited = new Map<string, Deferred<number>>();
  private asked = 0;

  constructor(
    private readonly rig: ChatRig,
    private readonly answerTo = (number: number) => `Answer ${number}.`,
  ) {
    rig.server.fault = (route, body) => {
      if (route === "POST /posts") this.notice(body.message);
      return undefined;
    };
  }

  /** In that thread, or in a new one. */
  async ask(root?: Post) {
    const { server } = this.rig;
    this.asked += 1;
    const [question, answer] = [`Question ${this.asked}?`, this.answerTo(this.asked)];
    const arrival = deferred<number>();
    this.awaited.set(answer, arrival);

    const start = performance.now();
    const post = root
      ? server.reply(server.ada, root, question)
      : server.post(server.ada, server.town, `@bridge ${question}`);
    const tookMs = (await arrival.promise) - start;
    this.awaited.delete(answer);
    return { post, answer, tookMs };
  }

  private notice(message: string): void {
    if (this.awaited.has(message)) {
      this.awaited.get(message)!.resolve(performance.now());
    } else if (!message.includes("is working")) {
      const error = new Error(`The bot posted this in place of an answer: ${message}`);
      for (const arrival of this.awaited.values()) arrival.reject(error);
    }
  }
}

/** The built daemon with one real agent on its default settings, connected to the stand-in. */
export async function realChat(agent: string, script = instantAnswers) {
  const { bridge, model } = await realBridge(script);
  const rig = await preparedChat({ bridge, config: { agents: { [agent]: {} } } });
  await rig.connect();
  return { bridge, model, rig };
}
