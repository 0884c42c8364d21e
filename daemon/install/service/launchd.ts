import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Environment } from "../../host/paths";
import { sealMarkup } from "../own-file";
import { attempt, run } from "../run-program";
import type { ServiceManager } from "./manager";

const LABEL = "local.agent-bridge";
const EXIT_SECONDS = 30;
const POLL_MS = 200;

export function launchd(home: string, env: Environment): ServiceManager {
  const file = join(home, "Library", "LaunchAgents", `${LABEL}.plist`);
  const domain = `gui/${process.getuid?.() ?? 0}`;
  const target = `${domain}/${LABEL}`;
  const print = () => attempt("launchctl", ["print", target], env);

  async function turnOff(): Promise<void> {
    if (!(await print()).ok) return;
    await run("launchctl", ["bootout", target], env);
    // That returns before the job is gone, and until then it cannot be loaded again.
    const deadline = AbortSignal.timeout(EXIT_SECONDS * 1000);
    while (!deadline.aborted && (await print()).ok) await delay(POLL_MS);
  }

  return {
    file,
    definition,
    inspect: `launchctl print ${target}`,
    isOn: async () => /^\s*state = running$/m.test((await print()).stdout),
    async turnOn() {
      await turnOff();
      await run("launchctl", ["enable", target], env);
      await run("launchctl", ["bootstrap", domain, file], env);
    },
    turnOff,
    forget: () => Promise.resolve(),
    caveat: () => "The service runs only while you are logged in.",
  };
}

function definition(command: string[], variables: Record<string, string>): string {
  const settings = Object.entries(variables).map(
    ([name, value]) => `<key>${name}</key>${string(value)}`,
  );
  return sealMarkup(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${settings.join("\n    ")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ExitTimeOut</key><integer>${EXIT_SECONDS}</integer>
</dict>
</plist>
`);
}

function string(text: string): string {
  return `<string>${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
}
