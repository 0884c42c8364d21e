import path from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import { messageOf } from "../host/errors";
import { newId } from "../host/ids";
import { removeFolder } from "../host/remove-folder";
import type { ThreadFile } from "../protocol/conversation";
import { MAX_FILE_BYTES, MAX_FILES_PER_TURN } from "../protocol/conversation-api";
import type { ToolResult, ToolSpec } from "../protocol/turn";
import type { Context } from "./context";
import { copyInto } from "./files";
import type { TurnRecord } from "./records";
import { openWorkspaceFile } from "./workspace-file";

const shareFileInput = z.object({
  path: z.string().min(1).describe("Absolute, or relative to the working directory."),
});

export const shareFileTool: ToolSpec = {
  name: "share_file",
  description:
    "Hand a finished file to the user, who may be unable to open paths on this machine. " +
    `It must be inside the working directory, and at most ${MAX_FILE_BYTES / 2 ** 20} MiB. ` +
    "The user gets a copy of it as it is now.",
  inputSchema: z.toJSONSchema(shareFileInput, { io: "input", target: "draft-7" }),
};

/** Takes a copy of each file that the agent hands over in one turn, one at a time. */
export class Artifacts {
  private readonly inOrder = pLimit(1);

  constructor(
    private readonly context: Context,
    private readonly turn: TurnRecord,
  ) {}

  /** The agent hears of a refusal, and can do something about it. */
  async callTool(name: string, args: unknown): Promise<ToolResult> {
    const input = shareFileInput.safeParse(args);
    if (name !== shareFileTool.name || !input.success) {
      return {
        isError: true,
        text: `To hand over a file, call ${shareFileTool.name} with a "path".`,
      };
    }
    const refusal = await this.inOrder(() => this.take(input.data.path));
    return { isError: refusal !== undefined, text: refusal ?? "The user has been given the file." };
  }

  /** An event has no answer, so it is the user who hears of a refusal. */
  offer(named: string): Promise<void> {
    const { store, records } = this.context;
    return this.inOrder(async () => {
      const refusal = await this.take(named);
      if (refusal !== undefined) await store.write(() => records.addNotice(this.turn.id, refusal));
    });
  }

  async settled(): Promise<void> {
    await this.inOrder(() => undefined);
  }

  /** Resolves to the reason, if the file is refused. */
  private async take(named: string): Promise<string | undefined> {
    const { artifactsDir, protectedPaths, records } = this.context;
    const folder = path.join(artifactsDir, records.thread(this.turn.thread).id, newId());
    let kept = false;
    try {
      const source = await openWorkspaceFile(this.turn.cwd, named, protectedPaths);
      const copy = await copyInto(folder, named, source).finally(() => source.close());
      kept = await this.record(copy);
      return undefined;
    } catch (error) {
      return `${named} was not handed over: ${messageOf(error)}.`;
    } finally {
      if (!kept) await removeFolder(folder);
    }
  }

  /** Resolves to false if the turn has this very file already. */
  private record(file: ThreadFile): Promise<boolean> {
    const { store, records } = this.context;
    return store.write(() => {
      const { id, thread, artifacts } = records.turn(this.turn.id);
      if (artifacts.some(({ name, sha256 }) => name === file.name && sha256 === file.sha256)) {
        return false;
      }
      if (artifacts.length >= MAX_FILES_PER_TURN) {
        throw new Error(`a turn hands over at most ${MAX_FILES_PER_TURN} files`);
      }
      records.turns.update({ id }, { artifacts: [...artifacts, file] });
      records.announce(thread, { type: "artifact", turnId: id, file });
      return true;
    });
  }
}
