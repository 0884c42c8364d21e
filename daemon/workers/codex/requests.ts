import { mayAsk } from "../../host/access";
import type { PermissionRequest, SessionSpec } from "../../protocol/turn";
import { failedCall, type TurnContext } from "../harness/adapter";
import { diffHeader, diffOfTexts, diffOfWrite } from "../harness/edit-diff";
import type { Deed, Gatekeeper } from "../harness/gatekeeper";
import { type Patch, pathsIn, type ServerRequest } from "./wire";

/** Answers what Codex asks during a turn. */
export async function answerRequest(
  { method, params }: ServerRequest,
  turn: TurnContext,
  session: SessionSpec,
  patches: Map<string, Patch>,
  gatekeeper: Pick<Gatekeeper, "objection" | "aboutEdit">,
): Promise<unknown> {
  const allowed = async (request: PermissionRequest) =>
    mayAsk(session) &&
    (await turn.requestPermission({ cwd: session.cwd, ...request }).catch(() => false));
  const decide = async (deed: Deed, request: PermissionRequest) => {
    const isAllowed =
      !gatekeeper.objection(deed) && (await allowed({ ...request, ...gatekeeper.aboutEdit(deed) }));
    return { decision: isAllowed ? "accept" : "decline" };
  };

  switch (method) {
    case "item/tool/call": {
      const { text, isError } = await turn
        .callTool(params.tool, params.arguments)
        .catch(failedCall);
      return { success: !isError, contentItems: [{ type: "inputText", text }] };
    }
    case "item/commandExecution/requestApproval": {
      const detail = params.command ?? params.reason ?? "";
      const cwd = params.cwd ?? session.cwd;
      const title = titled("Run a command", params.reason);
      return decide(
        { kind: "run", command: detail },
        { action: `run ${detail} in ${cwd}`, title, detail, cwd },
      );
    }
    case "item/fileChange/requestApproval": {
      const patch = patches.get(params.itemId) ?? [];
      const paths = pathsIn(patch);
      const detail = paths.join("\n");
      return decide(
        { kind: "change", paths, diff: () => diffOf(patch, session.cwd) },
        {
          action: `change ${detail || params.itemId}`,
          title: titled("Change files", params.reason),
          detail,
        },
      );
    }
    case "item/permissions/requestApproval": {
      const detail = JSON.stringify(params.permissions);
      const title = titled("Widen the sandbox", params.reason);
      const granted = await allowed({ action: `grant ${detail}`, title, detail });
      return { permissions: granted ? params.permissions : {}, scope: "turn" };
    }
    case "mcpServer/elicitation/request": {
      const { serverName, message: detail } = params;
      const title = `Use the MCP server ${serverName}`;
      const granted = await allowed({ action: `${serverName}: ${detail}`, title, detail });
      return granted ? { action: "accept", content: {} } : { action: "decline" };
    }
    case "item/tool/requestUserInput": {
      const answers: Record<string, { answers: string[] }> = {};
      for (const { id, question, options } of mayAsk(session) ? params.questions : []) {
        const labels = (options ?? []).map(({ label }) => label);
        const answer = await turn.askQuestion({ text: question, options: labels });
        answers[id] = { answers: answer === null ? [] : [answer] };
      }
      return { answers };
    }
  }
}

/** Codex gives the whole text of a file that is added or deleted, and the bare hunks of any other. */
function diffOf(patch: Patch, cwd: string): string | undefined {
  const sections = patch.map(({ path, kind, diff }) => {
    if (diff === undefined) return undefined;
    // An added file takes the place of one that is there.
    if (kind.type === "add") return diffOfWrite(cwd, path, diff);
    if (kind.type === "delete") return diffOfTexts(cwd, path, diff, null);
    const note = `\n\nMoved to: ${kind.move_path ?? ""}`;
    const hunks = diff.endsWith(note) ? diff.slice(0, -note.length) : diff;
    return diffHeader(cwd, path, kind.move_path ?? path) + hunks;
  });
  // A part would pass for the whole.
  return sections.includes(undefined) ? undefined : sections.join("");
}

function titled(action: string, reason: string | null | undefined): string {
  return reason ? `${action}: ${reason}` : action;
}
