import type { Profiler } from "node:inspector";
import type { TestBridge } from "../../support/daemon";
import { instrument } from "./instrument";

/** By the names of V8's and Node's native functions. All else is JavaScript. */
const KINDS = {
  "SQLite: commits": /^exec$/,
  "SQLite: statements": /^(all|prepare)$/,
  Files: /^(fsync|rename|open|close|stat|lstat|mkdir|read|readFileUtf8|realpath|existsSync)$/,
  "Writing, spawning": /^(write\w*|spawn|connect)$/,
  "Garbage collection": /^\(garbage collector\)$/,
};
const OTHER = "JavaScript, compiling";

/** One signal starts V8's profiler, and the next one stops it. */
function profilerSource(file: string): string {
  return `
    const session = new (require("node:inspector").Session)();
    let isOn = false;
    process.on("SIGUSR2", () => {
      if (!isOn) session.connect();
      session.post("Profiler.enable");
      session.post("Profiler.setSamplingInterval", { interval: 250 }, () => {});
      session.post(isOn ? "Profiler.stop" : "Profiler.start", (_error, result) => {
        require("node:fs").writeFileSync(${JSON.stringify(file)}, JSON.stringify(result));
      });
      isOn = true;
    });`;
}

/** Call before the daemon starts. The result takes one profile: milliseconds by kind of work. */
export function installProfiler(bridge: TestBridge) {
  const toggle = instrument(bridge, profilerSource);
  return async (work: () => Promise<unknown>) => {
    await toggle();
    await work();
    return timeByKind((await toggle()).profile);
  };
}

function timeByKind({ nodes, samples = [], timeDeltas = [] }: Profiler.Profile) {
  const frames = new Map(nodes.map(({ id, callFrame }) => [id, callFrame]));
  const times = new Map([...Object.keys(KINDS), OTHER].map((kind) => [kind, 0]));
  for (const [index, id] of samples.entries()) {
    const { functionName, url } = frames.get(id)!;
    if (functionName === "(idle)" || url === "node:inspector" || index === 0) continue;
    const native = Object.entries(KINDS).find(([, names]) => !url && names.test(functionName));
    const kind = native?.[0] ?? OTHER;
    times.set(kind, times.get(kind)! + timeDeltas[index] / 1000);
  }
  return times;
}
