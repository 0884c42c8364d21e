import type { Clock } from "../../host/clock";
import type { Logger } from "../../host/log";
import type { MattermostStatus } from "../../protocol/mattermost-api";
import type { Outbox } from "./outbox";

const SHOWN_FOR_MS = 24 * 3_600_000;
const MAX_INCIDENTS = 10;

type Problem = MattermostStatus["problems"][number];

/** What `status` has to tell: conditions while they last, and the incidents of the last day. */
export class Problems {
  private readonly conditions = new Map<string, Problem>();
  private incidents: Problem[] = [];

  constructor(
    private readonly services: { clock: Clock; log: Logger; outbox: Outbox },
    readonly onChange: () => void,
  ) {}

  /** No text means that the condition is over. */
  setCondition(name: string, text: string | undefined): void {
    if (this.conditions.get(name)?.text === text) return;
    if (text === undefined) this.conditions.delete(name);
    else this.conditions.set(name, this.logged(text));
    this.onChange();
  }

  report(text: string): void {
    const others = this.incidents.filter((incident) => incident.text !== text);
    this.incidents = [this.logged(text), ...others].slice(0, MAX_INCIDENTS);
    this.onChange();
  }

  list(): Problem[] {
    const { clock, outbox } = this.services;
    const since = clock.now() - SHOWN_FOR_MS;
    const undelivered = outbox.items
      .select("WHERE ended_at > ? AND problem IS NOT NULL ORDER BY ended_at DESC LIMIT 200", [
        since,
      ])
      .map(({ endedAt, problem }) => ({ at: endedAt ?? 0, text: problem ?? "" }));
    const recent = [...this.incidents, ...undelivered]
      .filter(({ at }) => at > since)
      .sort((a, b) => b.at - a.at)
      .filter(({ text }, index, all) => all.findIndex((other) => other.text === text) === index);
    return [...this.conditions.values(), ...recent.slice(0, MAX_INCIDENTS)];
  }

  private logged(text: string): Problem {
    this.services.log.warn(`Mattermost: ${text}`);
    return { at: this.services.clock.now(), text };
  }
}
