import { statSync } from "node:fs";
import * as vscode from "vscode";
import { agentMethods } from "../../daemon/protocol/agents-api";
import type { BridgeEvent } from "../../daemon/protocol/events";
import { Answers } from "./answers";
import { serveBox } from "./box/host";
import type { Draft } from "./drafts";
import type { Surroundings } from "./form/facts";
import type { Errand, Fix, Notice, Values } from "./form/form";
import { type Order, type Plan, planOf } from "./form/plan";
import { type Asked, CHECK_AGAIN, noticeOf } from "./form/remedies";
import type { FromComposer, ToComposer } from "./messages";
import { type Outlets, send } from "./send";
import type { Purpose } from "./subjects";
import { readSurroundings } from "./surroundings";
import { Trials } from "./trials";
import { groupViews, noticeView, subtitleOf } from "./view";

const MEMORY_KEY = "composerValues";
const CONNECTING: Notice = { text: "Connecting to the daemon…", tone: "plain", fixes: [] };
const UNSAVED: Notice = {
  text: "Your changes are not saved yet.",
  tone: "plain",
  fixes: [{ label: "Discard Changes", errand: { do: "discard" } }],
};

export interface Services extends Outlets {
  memory: vscode.Memento;
}

/** Keeps one composer's page in step with its draft, and sends that draft. */
export class Composer {
  private readonly answers: Answers;
  private readonly trials: Trials;
  private surroundings: Surroundings | undefined;
  /** Why the surroundings could not be read. */
  private trouble: Notice | undefined;
  /** Why the last attempt failed, until something changes. */
  private refusal: Notice | undefined;
  private shownFixes: Fix[] = [];
  private lastEdit = 0;
  private isSending = false;
  private isClosed = false;

  constructor(
    readonly panel: vscode.WebviewPanel,
    private readonly purpose: Purpose,
    private readonly draft: Draft,
    private readonly services: Services,
  ) {
    const { link, memory } = services;
    const onDraftChange = () => {
      this.refusal = undefined;
      this.draw();
    };
    this.answers = new Answers(link, () => this.draw());
    this.trials = new Trials(link, memory, () => this.draw());
    serveBox(panel, draft);
    draft.listeners.add(onDraftChange);
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromComposer) => this.receive(message)),
      // Meanwhile the user may have logged in, committed or saved.
      panel.onDidChangeViewState(() => panel.active && this.lookAgain()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.lookAgain()),
      link.onDidChangeState(() => this.lookAgain()),
      link.onEvent((event) => this.concerns(event) && this.lookAgain()),
    );
    panel.onDidDispose(() => {
      this.isClosed = true;
      this.trials.stop();
      draft.listeners.delete(onDraftChange);
      listeners.dispose();
    });
  }

  /** For when the draft was changed from outside the page. */
  showDraft(): void {
    this.post({ type: "text", text: this.draft.unsent.text });
    this.post({ type: "focus" });
    this.lookAgain();
  }

  private concerns({ topic, subject, payload }: BridgeEvent): boolean {
    if (topic !== "agent") return topic === "routine" && this.purpose.isRoutine === true;
    return payload.type === "removed" || !this.surroundings?.agents.includes(subject);
  }

  private async receive(message: FromComposer): Promise<void> {
    try {
      switch (message.type) {
        case "ready":
          this.lastEdit = 0;
          this.showDraft();
          break;
        case "typed":
          this.draft.change({ text: message.text });
          break;
        case "edited":
          this.lastEdit = message.edit;
          this.draft.choose({ [message.key]: message.value });
          break;
        case "clicked":
          await this.apply(this.shownFixes.find(({ label }) => label === message.button));
          break;
        case "submit":
          await this.submit();
      }
    } catch (error) {
      this.refusal = noticeOf(error);
    }
    this.draw();
  }

  private lookAgain(): void {
    if (this.isClosed || !this.panel.visible || this.isSending) return;
    this.answers.outdate();
    void this.read();
  }

  private async read(): Promise<void> {
    const { link } = this.services;
    try {
      const { repository } = this.draft.unsent.values;
      this.surroundings = await readSurroundings(link, this.purpose, repository);
      this.trouble = undefined;
    } catch (error) {
      const notice = noticeOf(error);
      const fixes = notice.fixes.length > 0 ? notice.fixes : [CHECK_AGAIN];
      this.trouble = link.state === "connecting" ? CONNECTING : { ...notice, fixes };
    }
    this.draw();
  }

  /** A follow-up and an edit go on from their own values. */
  private get remembered(): Values | undefined {
    const { earlier, edited } = this.purpose;
    return (earlier ?? edited) ? undefined : this.services.memory.get<Values>(MEMORY_KEY, {});
  }

  private plan(): Plan | undefined {
    if (!this.surroundings) return undefined;
    const { text, values, attachments } = this.draft.unsent;
    return planOf(
      this.purpose,
      { ...this.remembered, ...values },
      {
        ...this.surroundings,
        isRoutine: this.purpose.isRoutine ?? false,
        text,
        attachments,
        now: Date.now(),
        isFolder,
        ask: (method, params) => (this.trouble ? {} : this.answers.ask(method, params)),
        trialOf: (order) => this.trials.stateOf(order),
      },
    );
  }

  private draw(): void {
    if (this.isClosed) return;
    const plan = this.plan();
    const { groups = [], notices: foreseen = [] } = plan?.form ?? {};
    const latest = [this.trouble, this.refusal].filter((each) => each !== undefined);
    // A refusal often repeats what was foreseen.
    const notices = [
      ...new Map([...latest, ...foreseen].map((each) => [each.text, each])).values(),
    ];
    if (this.purpose.edited && this.draft.hasChanges) notices.push(UNSAVED);
    const all = [...notices, ...groups.flatMap((group) => group.notices)];
    this.shownFixes = all.flatMap(({ fixes }) => fixes);
    this.post({
      type: "view",
      view: {
        title: this.purpose.title,
        subtitle: this.surroundings && subtitleOf(this.surroundings),
        placeholder: plan?.placeholder ?? "",
        submitLabel: plan?.submitLabel ?? "Start",
        isSending: this.isSending,
        notices: notices.map(noticeView),
        groups: groupViews(groups),
        lastEdit: this.lastEdit,
      },
    });
  }

  private async submit(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    this.refusal = undefined;
    this.draw();
    try {
      await this.services.link.ensureRunning();
      if (this.trouble ?? !this.surroundings) await this.read();
      if (this.plan()?.form.isBlocked) await this.answers.settled();
      const plan = this.plan();
      if (plan && this.isComplete(plan)) await this.deliver(plan);
    } finally {
      this.isSending = false;
    }
  }

  /** If not, it leads the user to what is missing. */
  private isComplete({ form, needsText }: Plan): boolean {
    if (form.faultyField) this.post({ type: "focus", key: form.faultyField.key });
    if (form.isBlocked) return false;
    if (!needsText || this.draft.unsent.text.trim() !== "") return true;
    this.refusal = { text: "Write the task first.", tone: "problem", fixes: [] };
    this.post({ type: "focus" });
    return false;
  }

  private async deliver({ form, order }: Plan): Promise<void> {
    const { draft, services, remembered } = this;
    const sent = draft.unsent;
    let show;
    try {
      show = await send(services, order, sent);
    } catch (error) {
      this.refusal = noticeOf(error, askedIn(order));
      return;
    }
    // Only what was sent: more may have been attached meanwhile.
    draft.detach(sent.attachments, { keepsCopies: this.purpose.isRoutine });
    draft.change({ text: draft.unsent.text === sent.text ? "" : draft.unsent.text, values: {} });
    if (remembered) await services.memory.update(MEMORY_KEY, { ...remembered, ...form.toRemember });
    try {
      await show();
    } finally {
      this.panel.dispose();
    }
  }

  private async apply({ set, unset, focus, errand }: Partial<Fix> = {}): Promise<void> {
    if (set) this.draft.choose(set);
    if (unset) {
      const { remembered } = this;
      if (remembered) await this.services.memory.update(MEMORY_KEY, without(remembered, unset));
      this.draft.change({ values: without(this.draft.unsent.values, unset) });
    }
    // The button is about to go, and with it the focus.
    if (set ?? unset ?? focus) this.post({ type: "focus", key: focus });
    if (errand) await this.run(errand);
  }

  private async run(errand: Errand): Promise<void> {
    const { draft, trials } = this;
    const trial = this.plan()?.trial;
    this.refusal = undefined;
    switch (errand.do) {
      case "try":
        return trial && trials.run(trial);
      case "stopTrying":
        trials.stop();
        return;
      case "openLog": {
        const log = trial && trials.logOf(trial);
        if (log) await vscode.window.showTextDocument(vscode.Uri.file(log));
        return;
      }
      case "detach":
        draft.detach(draft.unsent.attachments.filter(({ id }) => id === errand.id));
        return;
      case "discard":
        draft.detach(draft.unsent.attachments);
        draft.change({ text: "", values: {} });
        this.panel.dispose();
        return;
      case "attachText":
        draft.attachCopy("text.md", draft.unsent.text);
        draft.change({ text: "" });
        this.showDraft();
        return;
      case "saveCommands":
        if (trial) await trials.save(trial);
        break;
      case "allowFolder": {
        const { agent, folder } = errand;
        await this.services.link.call(agentMethods.allowFolder, { agent, folder });
        this.post({ type: "focus" });
        break;
      }
      case "command":
        await vscode.commands.executeCommand(errand.command);
        break;
      case "checkAgain":
    }
    this.lookAgain();
  }

  private post(message: ToComposer): void {
    if (!this.isClosed) void this.panel.webview.postMessage(message);
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function without(values: Values, keys: string[]): Values {
  return Object.fromEntries(Object.entries(values).filter(([key]) => !keys.includes(key)));
}

function askedIn(order: Order): Asked {
  return "task" in order.request ? order.request.task : order.request;
}
