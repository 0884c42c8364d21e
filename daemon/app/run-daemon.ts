import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { DaemonProcess } from "./daemon-process";
import { errorCodeOf, messageOf } from "../host/errors";
import { resolvePaths } from "../host/paths";
import { startModeSchema, type StartReport, tellHost } from "../client/spawn-daemon";

const programDir = dirname(__dirname);
const options = parseArgs({
  options: {
    installation: { type: "string", default: programDir },
    mode: { type: "string", default: "background" },
  },
}).values;
const mode = startModeSchema.parse(options.mode);

const daemon = new DaemonProcess({
  paths: resolvePaths(),
  programDir,
  installationDir: options.installation,
  mode,
});

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
  process.on(signal, () => void daemon.exit(0));
}
if (mode === "foreground") process.on("disconnect", () => void daemon.exit(0));
// A closed terminal or a full disk is no reason to stop in the middle of something.
process.stderr.on("error", () => undefined);
process.on("uncaughtException", (error) => {
  daemon.logError(error, "The daemon crashed");
  void daemon.exit(1);
});
// Everything is stored before it is acted on, so one lost promise need not end all other work.
process.on("unhandledRejection", (error) => daemon.logError(error, "A background task failed"));

daemon.start().then(
  () => report({}),
  async (error: unknown) => {
    daemon.logError(error, "The daemon did not start");
    const code = errorCodeOf(error);
    await report({ error: { code, message: messageOf(error) } });
    await daemon.exit(1);
  },
);

/** Tells the starter, if it is still there. */
function report(message: StartReport): Promise<void> {
  return new Promise((resolve) => {
    if (tellHost("report", message)) resolve();
    else if (process.send) process.send(message, undefined, undefined, () => resolve());
    else process.stderr.write(message.error ? `${message.error.message}\n` : "", () => resolve());
  });
}
