// Words a refusal for the composer, with buttons in place of the options that it names.
import { errorCodeOf, mentionsOf, messageOf } from "../../../daemon/host/errors";
import { traitsOf } from "../../../daemon/present/modes";
import { asLabel, labelOf } from "../../../daemon/present/options/naming";
import type { Mode } from "../../../daemon/protocol/collaboration";
import type { ErrorCode, Mention } from "../../../daemon/protocol/errors";
import { commandFix, type Fix, type Notice } from "./form";
import { commandKey } from "./project-commands";

export const CHECK_AGAIN: Fix = { label: "Check Again", errand: { do: "checkAgain" } };
export const FROM_LAST_COMMIT: Fix = { label: "Start from the Last Commit", set: { base: "HEAD" } };
export const DOCTOR = commandFix("Run Doctor", "doctor");
export const CONFIGURATION = commandFix("Open Configuration", "openConfiguration");

const BY_CODE: Partial<Record<ErrorCode, Fix[]>> = {
  agent_unavailable: [DOCTOR],
  bad_config: [DOCTOR, CONFIGURATION],
  daemon_unavailable: [
    commandFix("Start Daemon", "startDaemon"),
    commandFix("Show Log", "showLog"),
  ],
};

/** What the refused request asked for. */
export interface Asked {
  mode?: Mode;
  base?: string;
  agent?: string;
  cwd?: string;
}

export function noticeOf(error: unknown, asked: Asked = {}): Notice {
  const code = errorCodeOf(error);
  const { base, agent, cwd } = asked;
  if (agent && cwd && code === "unauthorized" && messageOf(error).includes(".roots"))
    return folderNotice(agent, cwd);

  const text = messageOf(error, (mention) =>
    mention.option === "setupCommand" ? `"${labelOf(mention.option)}"` : asLabel(mention),
  );
  const isBaseWrong = base !== undefined && text.includes(`"${base}"`);
  const usualBase = traitsOf(asked).isReview ? "Use the Default Branch" : "Use My Checkout";
  const fixes = [
    ...(isBaseWrong ? [{ label: usualBase, set: { base: "" } }] : []),
    ...mentionsOf(error).flatMap((mention) => fixesFor(mention, code, asked)),
    ...(BY_CODE[code] ?? []),
  ];
  return { text, tone: "problem", fixes };
}

function fixesFor({ option, value }: Mention, code: ErrorCode, asked: Asked): Fix[] {
  const { isReview } = traitsOf(asked);
  const lastCommit = { label: "Review the Last Commit", set: { scope: "commit", commit: "HEAD" } };
  const chooseBase = { label: "Choose a Base", set: { scope: "all" }, focus: "base" };
  switch (option) {
    case "base":
      if (!isReview) return [FROM_LAST_COMMIT];
      if (code === "too_large") return [{ label: "Review Only Commits", set: { scope: "branch" } }];
      return code === "nothing_to_review"
        ? [lastCommit, chooseBase]
        : [{ label: chooseBase.label, focus: "base" }];
    case "uncommitted":
      return [{ label: "Review Uncommitted Changes", set: { scope: "uncommitted" } }];
    case "commit":
      return [{ label: "Review One Commit", set: { scope: "commit" }, focus: "commit" }];
    case "fresh":
      return [{ label: "Read It Again", set: { fresh: "yes" } }];
    case "web":
      return [{ label: "Allow the Web", set: { web: "yes" } }];
    case "setupCommand": {
      // Only a follow-up asks, and it names no repository.
      const key = commandKey("setupCommand", undefined);
      return [
        { label: "Allow This Set-up", set: { [key]: JSON.parse(value ?? '""') as string } },
        { label: "Skip Set-up", set: { [key]: "" } },
      ];
    }
    default:
      return [];
  }
}

function folderNotice(agent: string, folder: string): Notice {
  return {
    text: `${agent} may not work in ${folder} yet. Allowing it adds the folder to agents.${agent}.roots in the configuration, which also holds for requests from chat.`,
    tone: "problem",
    fixes: [
      { label: "Allow This Folder", errand: { do: "allowFolder", agent, folder } },
      { label: "Use Its Own Folder", set: { worksIn: "own" } },
    ],
  };
}
