import { messageOf } from "../../../host/errors";
import { commitInWords, outcomeInWords, slotInWords } from "../../../present/routine-wording";
import { BridgeError } from "../../../protocol/errors";
import type { Receipt } from "../../../protocol/routine";
import type { Courier, Report } from "../../../routines/context";
import type { Context } from "../context";
import { resolveDestination } from "../outbound/destinations";
import { endingText, limitChoices } from "../outbound/turn-wording";
import type { OutgoingMessage } from "../outbox";
import type { Follower } from "../runs/follower";
import { standingOf } from "../runs/news";
import { resultOf } from "../runs/result";
import { code, paragraphs, quoted } from "../text/format";
import { selfPauseText } from "./wording";

/** Posts what routines have to report, each as the root of a thread that can take it further. */
export class RoutinePosts implements Courier {
  constructor(
    private readonly context: Context,
    private readonly follower: Follower,
  ) {
    context.events.listen(({ topic, payload }) => {
      if (topic === "routine" && payload.type === "receipt") void this.follow(payload.receipt);
    });
  }

  async check(destination: string): Promise<void> {
    try {
      await resolveDestination(this.context, destination);
    } catch (error) {
      const isWrong = error instanceof BridgeError && error.code !== "internal";
      const advice = isWrong ? "" : " See `agent-bridge status`, and try again.";
      const message = `Results could not go to ${destination}: ${messageOf(error)}.${advice}`;
      throw new BridgeError(isWrong ? error.code : "conflict", message);
    }
  }

  queue(report: Report): void {
    const { key, destination, receipt } = report;
    const { thread, collaboration } = receipt;
    const followedAt = collaboration === null ? undefined : this.follower.placeOf(collaboration);
    if (followedAt) {
      // The follower brings the questions and the result there, so this only adds the receipt.
      const { text } = reportMessage({ ...report, result: undefined });
      this.context.outbox.queue({ key, to: followedAt, text });
      return;
    }
    this.context.outbox.queue({
      ...reportMessage(report),
      key,
      to: destination,
      thread: thread ?? `mattermost-routine-${receipt.id}`,
    });
  }

  /** Lets replies answer, guide, continue or follow up a collaboration. A repeat does nothing. */
  follow(receipt: Receipt): Promise<void> {
    return this.handToFollower(receipt).catch((err: unknown) => {
      this.context.log.error({ err }, "Cannot follow a routine's collaboration in its thread");
    });
  }

  private async handToFollower({ id, outcome, collaboration, delivery }: Receipt) {
    const { store, threads, collaborations } = this.context;
    if (collaboration === null || !["waiting", "held", "degraded", "approved"].includes(outcome))
      return;
    const place = delivery.postId === null ? undefined : threads.find(delivery.postId);
    if (!place || this.follower.placeOf(collaboration)) return;
    const run = await collaborations.summary({ id: collaboration });
    const isTold = outcome === "approved" || (outcome === "degraded" && run.status === "degraded");
    const announced = isTold ? standingOf(run) : "";
    await store.write(() => {
      if (outcome === "approved") this.follower.takeOver(run.id, place, `routine:${id}`, announced);
      else this.follower.follow(run, place, `routine:${id}`, announced);
    });
  }
}

type Message = Pick<OutgoingMessage, "text" | "files">;

/** The bridge's own words come first, where an unclosed code block cannot swallow them. */
function reportMessage(report: Report): Message {
  const { routine, receipt } = report;
  const { text, files } = contentOf(report);
  const heading = [
    `**Routine** ${code(routine.name)}`,
    slotInWords(receipt.slot, routine.schedule.timeZone),
    ...(receipt.trigger === "catch_up" ? ["made up for late"] : []),
    ...(receipt.commit === null ? [] : [commitInWords(receipt.commit)]),
    outcomeInWords(receipt.outcome, routine.task),
  ];
  const holdsBack = receipt.outcome === "waiting" && "No further run starts until this one ends.";
  return { text: paragraphs(heading.join(" · "), selfPauseText(routine), holdsBack, text), files };
}

function choicesAtLimit({ routine }: Receipt, result: Report["result"]): string {
  if (result && "turn" in result) return limitChoices(result.limit?.otherAgent ?? null);
  const edit = code(`!routine edit ${routine} --initiator AGENT --peer AGENT`);
  return `To use another agent, reply \`!collab cancel\`, then ${edit} and ${code(`!routine run ${routine}`)}.`;
}

function contentOf({ receipt, result }: Report): Message {
  const summary = quoted(receipt.summary ?? "");
  if (receipt.outcome === "held")
    return { text: paragraphs(summary, choicesAtLimit(receipt, result)) };
  if (!result) return { text: summary };
  if ("collaboration" in result) {
    return result.artifact ? resultOf(result.collaboration, result.artifact) : { text: summary };
  }
  const files = result.turn.artifacts.map(({ path, name }) => ({ path, name }));
  // The turn's own advice for a time limit names a setting that a routine does not use.
  return { text: receipt.outcome === "timed_out" ? summary : endingText(result.turn), files };
}
