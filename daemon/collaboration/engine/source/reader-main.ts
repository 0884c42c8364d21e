// A program of its own, so that the daemon neither loads the parsers nor waits while they run.
// It takes a format as its argument and a document on standard input, and prints a ReaderAnswer.
import { buffer } from "node:stream/consumers";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { SOURCE_LIMITS } from "./limits";
import { type DocumentFormat, documentFormatSchema, type ReaderAnswer } from "./reader-contract";

const WATCH_INTERVAL_MS = 50;

interface Job {
  format: DocumentFormat;
  bytes: Uint8Array;
}

/** A parser never yields, and inflates outside the heap, so another thread has to watch it. */
async function supervise(): Promise<ReaderAnswer> {
  const daemon = process.ppid;
  const format = documentFormatSchema.parse(process.argv[2]);
  const job: Job = { format, bytes: await buffer(process.stdin) };
  const parser = new Worker(__filename, { workerData: job, stdout: true });
  return new Promise((resolve) => {
    parser.once("message", resolve);
    parser.once("error", () => resolve({ failure: "damaged" }));
    parser.once("exit", () => resolve({ failure: "damaged" }));
    setInterval(() => {
      if (process.ppid !== daemon) process.exit(1);
      const isBloated = process.memoryUsage.rss() > SOURCE_LIMITS.documentMemoryBytes;
      if (isBloated) resolve({ failure: "too_large" });
    }, WATCH_INTERVAL_MS);
  });
}

async function parse({ format, bytes }: Job): Promise<ReaderAnswer> {
  const { PAGES_OF } = await import("./reader-formats");
  try {
    const read = await PAGES_OF[format](bytes);
    const isTooLong = Buffer.byteLength(read.pages.join("")) > SOURCE_LIMITS.textBytes;
    return isTooLong ? { failure: "too_large" } : read;
  } catch (error) {
    const isEncrypted = (error as Error).name === "PasswordException";
    return { failure: isEncrypted ? "encrypted" : "damaged" };
  }
}

if (isMainThread) {
  void supervise().then((answer) => {
    process.stdout.write(JSON.stringify(answer), () => process.exit());
  });
} else {
  void parse(workerData as Job).then((answer) => parentPort?.postMessage(answer));
}
