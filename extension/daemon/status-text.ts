import type { AgentStatus } from "../../daemon/protocol/agents-api";
import { isNewer } from "../../daemon/client/installation";
import { excerpt } from "../../daemon/present/plain-text";
import { VERSION } from "../../daemon/protocol/version";
import { counted, dateAndTime } from "../../daemon/present/wording";
import { type Need, needCount, needInWords } from "../needs/needs";
import type { Standing } from "./supervisor";

export interface StatusText {
  icon: string;
  /** Follows the product's name. Left out while all is well and quiet. */
  note?: string;
  lines: string[];
  needsUser?: boolean;
}

const NEEDS_NAMED = 5;

/** What needs the user comes before all else that a running daemon has to say. */
export function statusText(standing: Standing, agents: AgentStatus[], needs: Need[]): StatusText {
  const text = daemonText(standing, agents);
  if (standing.state !== "connected" || needs.length === 0) return text;
  const named = needs.slice(0, NEEDS_NAMED).map((need) => excerpt(needInWords(need), 100));
  return {
    icon: "bell-dot",
    note: needCount(needs),
    lines: [...named, ...text.lines],
    needsUser: true,
  };
}

function daemonText(standing: Standing, agents: AgentStatus[]): StatusText {
  switch (standing.state) {
    case "connecting":
      return { icon: "loading~spin", note: "connecting", lines: ["Connecting to the daemon."] };
    case "stopped":
      return {
        icon: "debug-stop",
        note: "stopped",
        lines: [
          "The daemon was stopped. Chat, routines and collaborations wait until you start it.",
        ],
      };
    case "failed":
      return { icon: "error", note: "not running", lines: [standing.reason] };
    case "connected":
      return connectedText(standing, agents);
  }
}

function connectedText(
  { pid, version, restartDeadline }: Extract<Standing, { state: "connected" }>,
  agents: AgentStatus[],
): StatusText {
  const lines = [`Daemon ${version} is running (pid ${pid}).`];
  if (isNewer(version, VERSION)) {
    lines.push(`This window has extension ${VERSION}. Update it, or reload the window.`);
  }
  if (restartDeadline !== null) {
    lines.push(
      `It restarts when its running turns have ended, by ${dateAndTime(restartDeadline)} at the latest. New turns wait.`,
    );
    return { icon: "sync~spin", note: "restarting", lines };
  }
  const busy = agents.filter(({ turnsInFlight }) => turnsInFlight > 0);
  if (busy.length === 0) return { icon: "organization", lines };
  lines.push(...busy.map((agent) => `${agent.name}: ${counted(agent.turnsInFlight, "turn")}`));
  return { icon: "loading~spin", note: `${counted(busy.length, "agent")} working`, lines };
}
