import { readPrompt } from "../../../daemon/workers/demo/reading";
import type { HeardTurn } from "../worker";
import type { World } from "../world";

// These judge by what the workers were given and what they answered, never by the daemon's records.

function isInitiator({ session }: HeardTurn): boolean {
  return session.key.endsWith("initiator");
}

function callsOf(turn: HeardTurn, tool: string) {
  return turn.calls.filter(({ name }) => name === tool);
}

/** `userWords` is all the guidance and decisions that the daemon has acknowledged. */
export function checkApproved(world: World, heard: HeardTurn[], text: string, userWords: string[]) {
  const ids = new Set();
  for (const seat of ["initiator", "peer"]) {
    const own = heard.filter((turn) => isInitiator(turn) === (seat === "initiator"));
    const last = own.at(-1);
    const lie = (why: string) => `The run is said to be approved, but the ${seat} ${why}.`;
    const verdict = last && callsOf(last, "review_submit").at(-1)?.args;
    if (verdict?.verdict !== "approve") return world.fail(lie("did not end on an approval"));

    world.check(last.ending?.status === "completed", lie("did not complete its review"));
    world.check(
      verdict.candidate_id === readPrompt(last.prompt).candidateId,
      lie("named another id"),
    );
    world.check(last.prompt.includes(text.trim()), lie("was not given this text"));
    for (const words of userWords) {
      world.check(last.prompt.includes(words), lie(`approved without the user's ${words}`));
    }
    ids.add(verdict.candidate_id);

    const completed = own.filter(({ ending }) => ending?.status === "completed");
    const sent = heard
      .filter((turn) => !own.includes(turn))
      .flatMap((turn) => callsOf(turn, "peer_send"));
    for (const { args } of sent.filter(({ result }) => result?.isError === false)) {
      const wasRead = completed.some(({ prompt }) => prompt.includes(args.text));
      world.check(wasRead, lie(`never had its peer's message "${args.text}"`));
    }
  }
  world.check(ids.size === 1, "The seats approved different candidates.");
}

/** The same for a quick or standard run, whose seats give their verdicts one after the other. */
export function checkApprovedInTurn(
  world: World,
  heard: HeardTurn[],
  text: string,
  userWords: string[],
) {
  const claim = text.split("\n").find((line) => line.endsWith("[E1]."))!;
  for (const [seat, tool] of [
    ["initiator", "draft_submit"],
    ["peer", "review_submit"],
  ]) {
    const own = heard.filter((turn) => isInitiator(turn) === (seat === "initiator"));
    const last = own.at(-1);
    const lie = (why: string) => `The run is said to be approved, but the ${seat} ${why}.`;
    const verdict = last && callsOf(last, tool).findLast(({ result }) => !isTooLate(result));
    if (verdict?.args.verdict !== "approve") return world.fail(lie("did not end on an approval"));
    world.check(verdict.result?.isError === false, lie("had its verdict refused"));
    world.check(last.ending?.status === "completed", lie("did not complete its turn"));

    const calls = heard.flatMap((turn) => turn.calls);
    const later = calls.slice(calls.indexOf(verdict) + 1);
    const wasEdited = later.some(({ result }) => result?.text.startsWith("Saved as version"));
    world.check(!wasEdited, lie("approved a text that was then changed"));

    const written = own.flatMap((turn) => turn.calls.map(({ args }) => JSON.stringify(args)));
    const read = own
      .filter((turn) => turn.ending?.status === "completed")
      .map(({ prompt }) => prompt);
    world.check([...read, ...written].join().includes(claim), lie("never saw this text"));
    for (const words of userWords) {
      world.check(read.join().includes(words), lie(`approved without the user's ${words}`));
    }
  }
}

function isTooLate(result: { text: string } | undefined): boolean {
  return result === undefined || result.text.includes("turn is over");
}

/** No prompt shows the peer's analysis during the analysis, or its verdict on the same candidate. */
export function checkSealed(world: World, heard: HeardTurn[], turn: HeardTurn): void {
  const { phase, candidateId } = readPrompt(turn.prompt);
  for (const other of heard.filter((each) => isInitiator(each) !== isInitiator(turn))) {
    const analyses = phase === "analysis" ? callsOf(other, "analysis_submit") : [];
    const approvals = callsOf(other, "review_submit").filter(
      ({ args }) => args.candidate_id === candidateId && args.verdict === "approve",
    );
    for (const { args } of [...analyses, ...approvals]) {
      const secret = args.text ?? args.summary;
      world.check(!turn.prompt.includes(secret), `Turn ${turn.turnId} saw the sealed ${secret}.`);
    }
  }
}
