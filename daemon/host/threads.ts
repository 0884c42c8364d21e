// All runs and clients share one event loop, so pure work that may take long is done in a thread.
import { once } from "node:events";
import { join } from "node:path";
import { parentPort, Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { PROGRAM_DIR } from "../program-dir";

const MAX_THREADS = 8;
/** A thread takes some 15 MB, which an idle daemon should not hold. */
const IDLE_MS = 3000;
/** To parse a text of this length takes less time than to start a thread. */
export const SHORT_CHARS = 8000;

type Task = (...args: never[]) => unknown;
interface Order {
  name: string;
  args: never[];
}
type Answer = { result: unknown } | { error: unknown };

const tasks = new Map<string, Task>();
const idle = new Map<Worker, NodeJS.Timeout>();
const limited = pLimit(MAX_THREADS);

/**
 * Declares a pure function as a task, and gives one that runs it in a thread. Its arguments and
 * result are copied, and its module must be listed in thread-main.ts.
 */
export function inThread<Args extends unknown[], Result>(
  name: string,
  work: (...args: Args) => Result | Promise<Result>,
): (...args: Args) => Promise<Result> {
  tasks.set(name, work);
  return (...args) => limited(() => order(name, args) as Promise<Result>);
}

/** As `inThread`, except that it runs here if the texts among its arguments are short. */
export function inThreadIfLong<Args extends unknown[], Result>(
  name: string,
  work: (...args: Args) => Result | Promise<Result>,
): (...args: Args) => Promise<Result> {
  const elsewhere = inThread(name, work);
  return async (...args) => (charsIn(args) <= SHORT_CHARS ? work(...args) : elsewhere(...args));
}

export function charsIn(args: unknown[]): number {
  const texts = args.filter((arg) => typeof arg === "string");
  return texts.reduce((chars, text) => chars + text.length, 0);
}

export function serveTasks(): void {
  parentPort?.on("message", (given: Order) => {
    void answerTo(given).then((answer) => parentPort?.postMessage(answer));
  });
}

async function answerTo({ name, args }: Order): Promise<Answer> {
  try {
    const task = tasks.get(name);
    if (!task) throw new Error(`The module of the task ${name} is not listed in thread-main.ts.`);
    return { result: await task(...args) };
  } catch (error) {
    return { error };
  }
}

async function order(name: string, args: unknown[]): Promise<unknown> {
  const thread = takeThread();
  thread.postMessage({ name, args });
  // This rejects if the thread fails as a whole, as when it runs out of memory.
  const [answer] = (await once(thread, "message")) as [Answer];
  putBack(thread);
  if ("error" in answer) throw answer.error;
  return answer.result;
}

function takeThread(): Worker {
  const thread = [...idle.keys()].at(-1) ?? new Worker(join(PROGRAM_DIR, "dist", "thread.js"));
  clearTimeout(idle.get(thread));
  idle.delete(thread);
  thread.ref();
  return thread;
}

function putBack(thread: Worker): void {
  const end = () => {
    idle.delete(thread);
    void thread.terminate();
  };
  thread.unref();
  idle.set(thread, setTimeout(end, IDLE_MS).unref());
}
