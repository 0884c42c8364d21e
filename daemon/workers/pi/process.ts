import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { AgentFailure } from "../../host/agent-failure";
import type { Environment } from "../../host/paths";
import type { SessionInfo } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import { unsupported } from "../harness/adapter";
import type { Child, Children } from "../harness/children";
import { writeJsonLine } from "../harness/json-lines";
import { LineProcess } from "../harness/line-process";
import { CHANNEL, extensionSource } from "./extension";
import { failureOf, requireKnown, startFailure } from "./failures";
import type { Launch } from "./launch";
import type { SessionFile } from "./session-file";
import {
  type Dialog,
  type Model,
  modelsSchema,
  type PiRecord,
  recordSchema,
  stateSchema,
} from "./wire";

const BLOCKING_DIALOGS = ["confirm", "select", "input", "editor"];
const CANCELLED = { cancelled: true };

export interface ProcessListener {
  /** Undefined stands for one that is not read, which still shows that Pi is busy. */
  received(record: PiRecord | undefined): void;
  /** Undefined cancels the dialog. */
  answer(dialog: Dialog): Promise<object | undefined>;
  crashed(failure: AgentFailure): void;
}

/** One `pi --mode rpc` process. */
export class PiProcess extends LineProcess<ProcessListener> {
  info!: SessionInfo;
  /** Undefined if Pi has credentials for none, or not for the chosen one. */
  model: Model | undefined;
  private hasExtension = false;

  /** Resolves once it answers, with no model call. Without a file, it keeps no session. */
  static async start(
    worker: WorkerSettings,
    children: Children,
    launch: Launch,
    { file, env }: { file?: SessionFile; env?: Environment } = {},
  ): Promise<PiProcess> {
    const extension = join(worker.dataDir, `extension-${randomUUID()}.mjs`);
    const session = file ? ["--session", file.path] : ["--no-session"];
    const args = [...launch.args, ...session, "--extension", extension];
    await writeFile(extension, extensionSource(launch.extension), { mode: 0o600 });
    try {
      const child = await children.spawn(worker.command, args, { cwd: launch.cwd, env });
      const pi = new PiProcess(child, launch);
      await pi.greet(file);
      return pi;
    } finally {
      await rm(extension, { force: true });
    }
  }

  private constructor(
    child: Child,
    readonly launch: Launch,
  ) {
    super("Pi", child);
  }

  command(type: string, fields: object = {}): Promise<unknown> {
    return this.request((id) => ({ id, type, ...fields }));
  }

  private async greet(file: SessionFile | undefined): Promise<void> {
    try {
      const { sessionId, model, thinkingLevel } = stateSchema.parse(
        await this.command("get_state"),
      );
      const { models } = modelsSchema.parse(await this.command("get_available_models"));
      if (!this.hasExtension) {
        const problem = "Pi did not load the bridge's extension, which enforces the access level.";
        throw unsupported(`${problem} Update Pi. ${this.child.stderrTail()}`.trim());
      }
      if (model) requireKnown(model, models);
      this.model = models.find(
        ({ provider, id }) => provider === model?.provider && id === model.id,
      );
      this.info = {
        resume: file?.resume ?? null,
        sessionId,
        model: this.model?.id,
        effort: thinkingLevel,
      };
    } catch (error) {
      const { crash } = this;
      await this.stop();
      throw crash ? startFailure(crash, this.child.stderrTail()) : error;
    }
  }

  protected receive(value: unknown): void {
    const record = recordSchema.safeParse(value).data;
    if (record?.type === "response") {
      const request = this.awaited.get(record.id);
      if (record.success) request?.resolve(record.data);
      else request?.reject(new AgentFailure(failureOf(record.error ?? "")));
    } else if (record?.type === "extension_ui_request") {
      if (record.method === "notify" && record.message === CHANNEL) this.hasExtension = true;
      if (BLOCKING_DIALOGS.includes(record.method)) void this.answer(record);
    } else {
      this.turn?.received(record);
    }
  }

  /** Pi waits for ever on a dialog that gets no answer. */
  private async answer(dialog: Dialog): Promise<void> {
    const answer = (await this.turn?.answer(dialog).catch(() => undefined)) ?? CANCELLED;
    writeJsonLine(this.child, { type: "extension_ui_response", id: dialog.id, ...answer });
  }
}
