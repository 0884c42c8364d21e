import { traitsOf } from "../../daemon/present/modes";
import { labelOf } from "../../daemon/present/options/naming";
import type { Mode, Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { pickPair } from "../agents/choices";
import type { DaemonLink } from "../daemon/link";
import { askForText, showInput, showPicker, whileBusy } from "../ui/prompts";
import { label } from "../ui/text";
import { pickRepository, workspaceFolders } from "../ui/workspace";
import { confirmCommands } from "./coding/confirm-commands";
import { askReviewScope } from "./review-scope";
import { nameOf, pickSources, type Source, withSourceFiles } from "./sources";

const MODES = [
  {
    mode: "report",
    label: "Report",
    detail:
      "They research a question and write one report, with sources that the other has checked.",
    prompt: "What should the two agents research and write a report on?",
    example: "Compare SQLite and Postgres for a single-server app with 50 writers",
    needsRepository: false,
  },
  {
    mode: "report",
    label: "Report on this repository",
    detail: "They read its files, and write one report that cites them.",
    prompt: "What should the two agents find out about this code?",
    example: "How does a refund travel through this code?",
    needsRepository: true,
  },
  {
    mode: "collaborative_coding",
    label: "Code change",
    detail:
      "They change this repository in worktrees of their own, until its tests pass and both approve.",
    prompt: "What should the two agents change?",
    example: "Fix the rounding of totals, and add a regression test",
    needsRepository: true,
  },
  {
    mode: "review",
    label: "Review",
    detail:
      "They review your changes, a branch or a pull request, and agree on a list of problems.",
    prompt: "What should they look for? Leave it empty for any fault.",
    example: "Races and missing error handling",
    needsRepository: true,
  },
] as const;

const WEB_ACCESS = [
  { label: "This repository only", detail: "The agents have no web access.", web: false },
  {
    label: "Also the web",
    detail: "Parts of your code could then leave in a search or a URL.",
    web: true,
  },
];

const titled = (step: string) => `New Collaboration: ${step}`;

/** Asks the questions of New Collaboration. Each resolves to nothing if the user backs out. */
export class NewRun {
  /** Offered again until a run has started, so that a logged-out agent does not cost the typing. */
  private unsentGoal = "";

  constructor(private readonly link: DaemonLink) {}

  async start(given?: Source[]): Promise<Summary | undefined> {
    const sourceNames = given && label(`With ${given.map(nameOf).join(", ")}`);
    const kind = await showPicker(MODES, {
      title: titled("Kind"),
      placeHolder: sourceNames ?? "What should the two agents produce?",
    });
    if (!kind) return undefined;
    const { mode, prompt, example: placeHolder } = kind;
    const box = {
      title: titled(labelOf("goal")),
      prompt,
      placeHolder,
      value: this.unsentGoal,
    };
    const goal = await (traitsOf(kind).isReview ? showInput(box) : askForText(box));
    if (goal === undefined) return undefined;
    this.unsentGoal = goal;

    const pair = await pickPair(this.link, titled("Agents"));
    const sources = pair && (given ?? (await pickSources(titled("Sources"))));
    if (!pair || !sources) return undefined;
    const place = kind.needsRepository
      ? await this.askAboutRepository(mode)
      : { workspace: workspaceFolders()[0] };
    if (!place) return undefined;

    const request = {
      mode,
      searchPath: process.env.PATH,
      goal: goal.trim() || undefined,
      ...pair,
      ...place,
    };
    const run = await whileBusy("collaborations", () =>
      withSourceFiles(sources, (paths) =>
        this.link.call(collaborationMethods.start, { ...request, sources: paths }),
      ),
    );
    this.unsentGoal = "";
    return run;
  }

  private async askAboutRepository(mode: Mode) {
    const repository = await pickRepository();
    if (repository === undefined) return undefined;
    const questions = {
      report: askAboutWeb,
      collaborative_coding: () => confirmCommands(this.link, "New Collaboration", { repository }),
      review: askReviewScope,
    };
    const answers = await questions[mode]();
    return answers && { workspace: repository, repository, ...answers };
  }
}

/** The short way to a review: no goal and no sources. */
export async function reviewMyChanges(
  link: DaemonLink,
  givenRepository?: string,
): Promise<Summary | undefined> {
  const repository = givenRepository ?? (await pickRepository());
  const scope = repository === undefined ? undefined : await askReviewScope();
  const pair = scope && (await pickPair(link, "Review: Agents"));
  if (!pair) return undefined;
  // A repository from Source Control may start above the open folder.
  const workspace = workspaceFolders()[0];
  const request = {
    mode: "review" as const,
    repository,
    workspace,
    searchPath: process.env.PATH,
    ...scope,
    ...pair,
  };
  return whileBusy("collaborations", () => link.call(collaborationMethods.start, request));
}

async function askAboutWeb() {
  const choice = await showPicker(WEB_ACCESS, { title: titled(labelOf("web")) });
  return choice && { web: choice.web };
}
