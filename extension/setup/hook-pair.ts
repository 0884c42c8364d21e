import { agentMethods } from "../../daemon/protocol/agents-api";
import type { Depth } from "../../daemon/protocol/collaboration";
import { BridgeError } from "../../daemon/protocol/errors";
import { DEPTHS } from "../composer/form/pair";
import type { Caller, DaemonLink } from "../daemon/link";
import { showPicker } from "../ui/prompts";
import { label } from "../ui/text";

type Pair = ReturnType<typeof pairChoice>;

async function agentNames(daemon: Caller): Promise<string[]> {
  const { agents } = await daemon.call(agentMethods.list, {});
  if (agents.length > 0) return agents.map((agent) => agent.name);
  throw new BridgeError(
    "agent_unavailable",
    "No agent was found. Install Codex, Claude Code or Pi and log in to it. Run Demo needs none.",
  );
}

/** Pairs of two agents first, then each with itself. */
function pairChoices(names: string[]) {
  const mixed = names.flatMap((first) =>
    names.filter((second) => second !== first).map((second) => pairChoice(first, second)),
  );
  return [...mixed, ...names.map((name) => pairChoice(name, name))];
}

function pairChoice(initiator: string, peer: string) {
  return {
    label: label(`${initiator} + ${peer}`),
    description: label(initiator === peer ? "two separate sessions" : `${initiator} goes first`),
    flags: [`--initiator=${initiator}`, `--peer=${peer}`],
  };
}

const DEPTH_CHOICES: { label: string; detail: string; depth?: Depth }[] = [
  { label: "Usual", detail: "Standard on a repository, and otherwise thorough." },
  ...DEPTHS.map(({ value, label, note }) => ({ label, detail: note, depth: value })),
];

/**
 * Gives the flags that name the chosen pair. Beneath the pairs is a row that changes the depth, so
 * the usual one costs no step.
 */
export async function pickPair(link: DaemonLink, title: string): Promise<string[] | undefined> {
  await link.ensureRunning();
  const pairs = pairChoices(await agentNames(link));
  const placeHolder = "Which agents? They use your own logins.";
  let depth: Depth | undefined;
  for (;;) {
    const depthRow = { label: `Depth: ${depth ?? "usual"}…`, description: "how much a pair does" };
    const picked = await showPicker<Pair | typeof depthRow>([...pairs, depthRow], {
      title,
      placeHolder,
    });
    if (!picked) return undefined;
    if ("flags" in picked) return depth ? [...picked.flags, `--depth=${depth}`] : picked.flags;
    const chosen = await showPicker(DEPTH_CHOICES, { title: `${title}, Depth` });
    if (chosen) depth = chosen.depth;
  }
}
