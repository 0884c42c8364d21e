import { traitsOf } from "../../../daemon/present/modes";
import { actorName } from "../../../daemon/present/wording";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Summary } from "../../../daemon/protocol/collaboration";
import type { ParsedParamsOf, ResultOf } from "../../../daemon/protocol/method";
import type { DaemonLink } from "../../daemon/link";
import { RunCache } from "../run-cache";

export type Changes = ResultOf<typeof codingMethods.changes>;
export type Side = ParsedParamsOf<typeof codingMethods.changes>["from"];

export interface Comparison {
  run: Summary;
  from: Side;
  to: Side;
}

export function sideName(run: Summary, side: Side): string {
  if (side === "integration" && traitsOf(run).isReview) return "under review";
  return side === "base" || side === "integration" ? side : actorName(run, side);
}

/** What differs between two sides of a run, as they are now. */
export class Comparisons extends RunCache<Changes> {
  constructor(private readonly link: DaemonLink) {
    super(
      link,
      (event) =>
        event.type === "tree_changed" || (event.type === "activity" && event.kind === "commit"),
    );
  }

  between(id: string, from: Side, to: Side): Promise<Changes> {
    const read = () => this.link.call(codingMethods.changes, { id, from, to });
    return this.remember(id, `${from} ${to}`, read);
  }
}
