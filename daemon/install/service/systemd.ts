import { existsSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { RESTART_EXIT_CODE } from "../../client/spawn-daemon";
import type { Environment } from "../../host/paths";
import { sealScript } from "../own-file";
import { attempt, run } from "../run-program";
import type { ServiceManager } from "./manager";

const UNIT = "agent-bridge.service";

export function systemd(home: string, starterEnv: Environment, recorded?: string): ServiceManager {
  const { XDG_CONFIG_HOME = "" } = starterEnv;
  const config = isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(home, ".config");
  const file = recorded ?? join(config, "systemd", "user", UNIT);
  // systemctl finds the user's manager through this, which an MCP client does not pass on.
  const env = { XDG_RUNTIME_DIR: `/run/user/${process.getuid?.() ?? 0}`, ...starterEnv };
  const systemctl = (...args: string[]) => run("systemctl", ["--user", ...args], env);
  const ask = async (...args: string[]) =>
    (await attempt("systemctl", ["--user", ...args], env)).ok;

  return {
    file,
    definition,
    inspect: `systemctl --user status ${UNIT}`,
    isOn: async () => (await ask("is-enabled", UNIT)) && (await ask("is-active", UNIT)),
    async turnOn() {
      await systemctl("daemon-reload");
      await systemctl("enable", UNIT);
      await systemctl("restart", UNIT);
    },
    turnOff: () => systemctl("disable", "--now", UNIT),
    async forget() {
      // It is left if no manager could be reached.
      rmSync(join(dirname(file), "default.target.wants", UNIT), { force: true });
      await ask("daemon-reload");
    },
    caveat: () =>
      existsSync(join("/var/lib/systemd/linger", userInfo().username))
        ? undefined
        : "The service runs only while you are logged in. To have it run from boot: loginctl enable-linger",
  };
}

function definition(command: string[], variables: Record<string, string>): string {
  const words = command.map((word) => quoted(word).replaceAll("$", () => "$$"));
  const settings = Object.entries(variables).map(
    ([name, value]) => `Environment=${quoted(`${name}=${value}`)}`,
  );
  return sealScript(`[Unit]
Description=Agent Bridge
StartLimitIntervalSec=0

[Service]
ExecStart=${words.join(" ")}
${settings.join("\n")}
# After \`agent-bridge stop\`, the command only waits.
Restart=always
RestartSec=2
SuccessExitStatus=${RESTART_EXIT_CODE}
# The daemon ends its agents itself, in order.
KillMode=mixed
TimeoutStopSec=30
# An agent's command that runs out of memory is no reason to end all other work.
OOMPolicy=continue

[Install]
WantedBy=default.target

`);
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}
