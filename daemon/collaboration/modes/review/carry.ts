// Which findings of earlier reviews a new one has to settle.
import { isAtLeast } from "../../../present/states";
import type { Difference } from "../../../repository/git/commit-reader";
import type { CommitStore } from "../../../repository/snapshots/store";
import { startLines } from "../../engine/snapshot/quotation";
import type { CarriedFinding, Dismissal } from "../../engine/state/repository-records";
import { isSameFinding, placeOf } from "./dismissal";
import type { Earlier, EarlierFinding, EarlierReview } from "./earlier";
import { type Change, isSame } from "./reuse";

export function openFindingsOf({ findings }: EarlierReview): EarlierFinding[] {
  return findings.filter(
    ({ item, dismissal }) => item.status === "open" && dismissal === undefined,
  );
}

/** `reliedOn` are the reviews whose reading this one takes over, and so all that they found. */
export async function carryOver(
  store: CommitStore,
  change: Change,
  earlier: Earlier,
  reliedOn: Set<EarlierReview>,
): Promise<{ carried: CarriedFinding[]; dismissals: Dismissal[] }> {
  const reviews = earlier.reviews.filter(({ status }) => status === "completed");
  const changed = new Map(change.differences.map((each) => [each.path, each]));
  const cited = [...reviews.flatMap(openFindingsOf), ...earlier.dismissed];
  const paths = new Set(cited.map(({ item }) => placeOf(item).path));
  const linesNow = await finderIn(store, change.commit, paths);
  const linesInBase = await finderIn(store, change.base, paths);

  /** That review covered its file, and this one does not. */
  function isLeftOut({ reading }: EarlierReview, finding: EarlierFinding): boolean {
    const { path } = placeOf(finding.item);
    return !changed.has(path) && reading.steps.some((step) => step.path === path);
  }

  /** Its file is read again, but a second reading may miss what the first one found. */
  function concernsChange({ reading }: EarlierReview, finding: EarlierFinding): boolean {
    const isContinued =
      reading.branch === change.branch &&
      reading.steps.some(
        (step) => changed.has(step.path) && isSame(changed.get(step.path)?.before, step.before),
      );
    const isBroughtIn = linesNow(finding).length > linesInBase(finding).length;
    return isBroughtIn || isContinued;
  }

  const isDismissed = ({ origin, item }: EarlierFinding) =>
    earlier.dismissed.some((each) => each.origin === origin || isSameFinding(each.item, item));
  const carried = new Map<string, CarriedFinding>();
  const settledLater = new Set<string>();
  for (const review of reviews) {
    // What one review listed as two faults stays two.
    const listed = new Set(review.findings.map(({ origin }) => origin));
    const unpaired = new Set([...carried.values()].filter(({ origin }) => !listed.has(origin)));
    for (const finding of openFindingsOf(review)) {
      const { origin, item } = finding;
      if (carried.has(origin) || isDismissed(finding) || isLeftOut(review, finding)) continue;
      const isOwed =
        reliedOn.has(review) || (!settledLater.has(origin) && concernsChange(review, finding));
      if (!isOwed) continue;
      const { path, line: was } = placeOf(item);
      const isDeleted = ({ after }: Pick<Difference, "after">) => after === null;
      const deletions = [changed.get(path), review.reading.steps.find((s) => s.path === path)];
      // A finding may quote a file that the change deletes.
      const lines = deletions.every((each) => each && isDeleted(each)) ? [was] : linesNow(finding);
      const [line = null] = lines.sort((one, other) => Math.abs(one - was) - Math.abs(other - was));
      const entry = { origin, item, line };
      // Two reviews may each have found it by themselves.
      const twin = [...unpaired].find((each) => areTwins(each, entry));
      if (twin) {
        unpaired.delete(twin);
        carried.delete(twin.origin);
      }
      const kept = twin ? asOne(twin, entry) : entry;
      carried.set(kept.origin, kept);
    }
    const joined = review.reading.carried.flatMap(({ twins = [] }) => twins);
    for (const { origin } of [...review.findings, ...joined]) settledLater.add(origin);
  }

  const dismissals = earlier.dismissed
    .filter((each) => changed.has(placeOf(each.item).path) || linesNow(each).length > 0)
    .map(({ item, dismissal = "" }) => ({ ...placeOf(item), text: item.text, reason: dismissal }));
  return { carried: [...carried.values()], dismissals };
}

function areTwins(one: CarriedFinding, other: CarriedFinding): boolean {
  return one.line === other.line && isSameFinding(one.item, other.item);
}

/** The more severe account is kept. */
function asOne(later: CarriedFinding, earlier: CarriedFinding): CarriedFinding {
  const keepsLater = isAtLeast(severityOf(later), severityOf(earlier));
  const [kept, { origin, item }] = keepsLater ? [later, earlier] : [earlier, later];
  return { ...kept, twins: [...(later.twins ?? []), { origin, text: item.text }] };
}

function severityOf({ item }: CarriedFinding) {
  return item.assessment?.severity ?? "low";
}

/** Gives the lines at which a finding's quotation stands in that commit. */
async function finderIn({ commits }: CommitStore, commit: string, paths: Set<string>) {
  const entries = paths.size === 0 ? [] : await commits.entries(commit);
  const files = entries.filter(({ path, present, size }) => paths.has(path) && present && size > 0);
  const blobs = await commits.blobs(files.map(({ id }) => id));
  const lines = new Map(files.map(({ path, id }) => [path, String(blobs.get(id)).split("\n")]));
  return ({ item }: EarlierFinding) => {
    const { path, quote } = placeOf(item);
    return startLines(lines.get(path) ?? [], quote);
  };
}
