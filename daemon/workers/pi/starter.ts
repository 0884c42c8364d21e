import { homedir } from "node:os";
import { join } from "node:path";
import { AgentFailure } from "../../host/agent-failure";
import { ownVariables } from "../../host/own-variables";
import type { Environment } from "../../host/paths";
import { textOf } from "../../host/read";
import { hashOf } from "../../host/sha256";
import type { SessionSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import type { Children } from "../harness/children";
import type { Launch } from "./launch";
import { userFile } from "./login";
import { PiProcess } from "./process";
import { lastProvider, type SessionFile } from "./session-file";

/**
 * Starts Pi with the keys of one provider. Pi chooses that by its model, session, settings, logins
 * and keys, in an order that changes with its releases, so it is asked and not imitated.
 */
export class Starter {
  /** The provider that Pi chose, by all that went into the choice. It saves a second start. */
  private readonly choices = new Map<string, string | undefined>();

  constructor(
    private readonly settings: WorkerSettings,
    private readonly children: Children,
  ) {}

  /** This one must not be prompted. */
  async withEveryKey(session: SessionSpec, launch: Launch, file?: SessionFile): Promise<PiProcess> {
    const grounds = this.groundsOfChoice(session, file);
    const pi = await PiProcess.start(this.settings, this.children, launch, { file });
    this.choices.set(grounds, pi.model?.provider);
    return pi;
  }

  async withOwnKeys(session: SessionSpec, launch: Launch, file: SessionFile): Promise<PiProcess> {
    const grounds = this.groundsOfChoice(session, file);
    let provider = this.choices.get(grounds);
    if (provider === undefined) {
      const trial = await this.withEveryKey(session, launch, file);
      provider = trial.model?.provider;
      if ((await this.othersKeys(provider)).length === 0) return trial;
      await trial.stop();
    }

    const withheld = await this.othersKeys(provider);
    const env: Environment = Object.fromEntries(withheld.map((name) => [name, undefined]));
    const pi = await PiProcess.start(this.settings, this.children, launch, { file, env });
    if (provider === undefined || pi.model?.provider === provider) return pi;

    // Left alone, it would send the conversation to a provider that the user did not choose.
    await pi.stop();
    this.choices.delete(grounds);
    const message = `Pi is left with no key for ${provider}. Name that key's variable in the agent's "pass_env".`;
    throw new AgentFailure({ code: "logged_out", message });
  }

  private async othersKeys(provider: string | undefined): Promise<string[]> {
    const { agent: name, command, inheritedSecrets = [] } = this.settings;
    const agent = { name, command, runtime: "pi", provider: provider ?? this.settings.provider };
    const isOwn = await ownVariables(agent, process.env, homedir());
    return inheritedSecrets.filter((secret) => !isOwn(secret));
  }

  private groundsOfChoice(session: SessionSpec, file?: SessionFile): string {
    return hashOf({
      model: session.model ?? this.settings.model,
      before: file && lastProvider(file),
      hasExtensions: session.access !== "confined",
      user: ["settings.json", "models.json", "auth.json"].map(userFile),
      project: session.access === "full" ? textOf(join(session.cwd, ".pi", "settings.json")) : "",
    });
  }
}
