import type { Environment } from "../../host/paths";
import { launchd } from "./launchd";
import { systemd } from "./systemd";

export interface ServiceManager {
  /** Where its definition belongs. */
  file: string;
  /** The sealed text of a service that runs this command in this environment. */
  definition(command: string[], variables: Record<string, string>): string;
  /** Whether it is running, and will be again at the next login. */
  isOn(): Promise<boolean>;
  /** Reads the definition again, and starts or restarts it. */
  turnOn(): Promise<void>;
  turnOff(): Promise<void>;
  /** After its definition has been removed. Never rejects. */
  forget(): Promise<void>;
  /** The command that shows why it is not running. */
  inspect: string;
  /** What the user should know about when it runs. */
  caveat(): string | undefined;
}

/** `file` is where an earlier `install` put the definition. */
export function serviceManager(home: string, env: Environment, file?: string): ServiceManager {
  return process.platform === "darwin" ? launchd(home, env) : systemd(home, env, file);
}
