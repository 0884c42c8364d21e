import type { Diagnosis, SetupReport } from "../../../protocol/setup-api";
import { counted } from "../../../protocol/wording";
import type { Line } from "../output";
import { table } from "./table";

export function setupLines({ dryRun, steps, notes }: SetupReport): Line[] {
  return [
    ...(dryRun ? ["Nothing was changed. Without --dry-run, this would be the outcome:", ""] : []),
    ...table(steps.flatMap(({ outcome, name, detail }) => rows(outcome, name, detail))),
    ...(notes.length > 0 ? ["", ...notes] : []),
  ];
}

export function diagnosisLines({ seenBy, checks }: Diagnosis): Line[] {
  const count = (wanted: string) => checks.filter(({ status }) => status === wanted).length;
  const totals = `${counted(count("failed"), "failure")}, ${counted(count("warning"), "warning")}.`;
  const viewpoint =
    seenBy === "daemon" ? "the daemon sees it" : "this shell sees it, with no daemon";
  return [
    ...table(
      checks.flatMap(({ status, name, detail, fix }) =>
        rows(status, name, fix === null ? detail : `${detail}\nFix: ${fix}`),
      ),
    ),
    "",
    `${totals} This is as ${viewpoint}.`,
  ];
}

function rows(state: string, name: string, text: string): string[][] {
  const label = state === "failed" ? "FAILED" : state;
  return text
    .split("\n")
    .map((line, index) => (index === 0 ? [label, name, line] : ["", "", line]));
}
