import * as z from "zod";
import type { ToolResult } from "../../protocol/turn";
import { failedCall, type TurnContext } from "../harness/adapter";
import type { Gatekeeper } from "../harness/gatekeeper";
import { deedOf } from "./deeds";
import { CHANNEL, RESULT_TOOL } from "./extension";
import { type Dialog, extensionRequestSchema } from "./wire";

/** Answers our extension's requests during one turn, and puts other extensions' to the user. */
export class Dialogs {
  /** What the model gave as its result, which Pi has checked against the schema. */
  structured: z.core.util.JSONType | undefined;

  constructor(
    private readonly turn: TurnContext,
    private readonly gatekeeper: Gatekeeper,
    private readonly cwd: string,
  ) {}

  async answer(dialog: Dialog): Promise<object | undefined> {
    if (dialog.title !== CHANNEL) return this.askUser(dialog);
    const result = await this.serve(dialog.placeholder).catch(failedCall);
    return { value: JSON.stringify(result) };
  }

  private async serve(request: string): Promise<ToolResult> {
    const { kind, tool, input } = extensionRequestSchema.parse(JSON.parse(request));
    if (kind === "check") {
      const refusal = await this.gatekeeper.refusal(deedOf(tool, input, this.cwd));
      this.turn.signal.throwIfAborted();
      return { text: refusal ?? "", isError: refusal !== undefined };
    }
    if (tool !== RESULT_TOOL) return this.turn.callTool(tool, input);
    this.structured = z.json().parse(input);
    return { text: "Received.", isError: false };
  }

  private async askUser({ method, title, message, options }: Dialog): Promise<object | undefined> {
    if (method === "confirm") {
      const request = { action: `confirm ${title} ${message}`, title, detail: message };
      return { confirmed: await this.turn.requestPermission(request) };
    }
    const value = await this.turn.askQuestion({ text: title, options });
    return value === null ? undefined : { value };
  }
}
