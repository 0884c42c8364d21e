import { setTimeout as delay } from "node:timers/promises";
import { deferred } from "../../daemon/host/deferred";
import { realChat } from "./support/chat";
import { median, percent, spread } from "./support/figures";
import { AGENTS } from "./support/floor";
import { ENGINE, measure, measureOnEachEngine, report, sized } from "./support/run";
import { calm } from "./support/usage";

const STREAM_MS = sized({ full: 4000, small: 4000, smoke: 100 });
const STREAMS = sized({ full: 2, small: 1, smoke: 1 });
const PIECES = 40;

function slowStream() {
  const rest = Array.from({ length: PIECES }, (_, index) => [
    delay(((index + 1) * STREAM_MS) / PIECES),
    "more ",
  ]);
  return { text: ["Opening ", ...rest.flat(), "Closing"] };
}

for (const { name, agent } of AGENTS) {
  const define = agent === "claude" ? measureOnEachEngine : measure;

  define(`first text: ${name}`, async () => {
    const { bridge, model, rig } = await realChat(agent, () => "Ready.");
    const { server } = rig;
    const root = server.dm(server.ada, "Get ready.");
    await rig.answerTo(root, "Ready.");

    let streamedAt = 0;
    model.script = () => {
      streamedAt = performance.now();
      return slowStream();
    };
    const afterStream: number[] = [];
    const afterPost: number[] = [];
    for (let round = 0; round < STREAMS; round += 1) {
      await calm(bridge);
      const shown = deferred<number>();
      server.fault = (_route, body) => {
        if (body?.message?.includes("Opening")) shown.resolve(performance.now());
        return undefined;
      };
      const postedAt = performance.now();
      await rig.answerTo(server.reply(server.ada, root, "Stream."), "Closing");
      afterStream.push((await shown.promise) - streamedAt);
      afterPost.push((await shown.promise) - postedAt);
    }

    report(`First text of a ${STREAM_MS / 1000} s stream`, {
      Agent: name,
      Engine: ENGINE,
      "After the model's first word": spread(afterStream),
      "Share of the stream": percent(median(afterStream) / STREAM_MS),
      "After the user's post": spread(afterPost),
    });
  });
}
