// What scripted workers do in the measurements. `playing` bundles it for their processes.
import assert from "node:assert";
import type { TurnRequest } from "../../../daemon/protocol/turn";
import { readPrompt } from "../../../daemon/workers/demo/reading";
import type { TurnContext } from "../../../daemon/workers/harness/adapter";
import { type BuggyProject, playCoding } from "../../support/coding-script";
import {
  askToRevise,
  EVIDENCE,
  FIRST_CLAIM,
  playCleanReport,
  reportText,
  type SeatView,
} from "../../support/report-script";

type View = SeatView & { turn: TurnContext };

const VERSIONS_PER_TURN = 99;

export function numbered(count: number, textOf: (number: number) => string): string[] {
  return Array.from({ length: count }, (_, index) => textOf(index + 1));
}

/** Sections with emphasis, code, a link and a list, as a model writes them. */
function prose(chars: number, citations: number): string {
  const section = (n: number) =>
    `### Part ${n}\n\n` +
    `Point ${n} rests on **two** findings [E${(n % citations) + 1}], as \`measure()\` shows. `.repeat(
      6,
    ) +
    `\n\n- See [the notes](https://example.test/${n}).\n- Mark ${n} stays open.\n`;
  const sections = numbered(Math.ceil(chars / 400), section).join("\n");
  return sections.slice(0, sections.lastIndexOf("\n### ", chars));
}

const isWriting = ({ prompt }: View) => /^(draft|revise)$/.test(readPrompt(prompt).phase ?? "");

/** A report whose first version has that text, in place of the short one. */
async function writeReport(view: View, body: string, citations = 1) {
  const { phase, draftVersion } = readPrompt(view.prompt);
  if (phase !== "draft" || draftVersion > 0) return playCleanReport(view);
  for (const claim of numbered(citations - 1, (n) => `Fact ${n}.`)) {
    await view.call("evidence_add", { ...EVIDENCE, claim, quote: claim });
  }
  const content = reportText(`${FIRST_CLAIM}\n\n${body}`);
  await view.call("draft_write", { base_version: 0, content, reason: "First draft" });
  return playCleanReport({ ...view, prompt: view.prompt.replaceAll("version 0", "version 1") });
}

export const PLAYS = {
  fix: (view: View, project: BuggyProject) => playCoding(view, project),

  draft: (view: View, { chars, citations }: { chars: number; citations: number }) =>
    writeReport(view, prose(chars, citations), citations),

  markup: (view: View, chars: number) => writeReport(view, "![a".repeat(chars / 3)),

  /** A turn may save only so many, so the reviewers send it back until there are enough. */
  async versions(view: View, { chars, versions }: { chars: number; versions: number }) {
    const { phase, draftVersion, isInitiator, ownFindings } = readPrompt(view.prompt);
    if (phase === "review" && draftVersion < versions && !isInitiator && ownFindings.length === 0) {
      return askToRevise(view);
    }
    if (phase === "review" && draftVersion < versions && !isInitiator) {
      const { candidateId } = readPrompt(view.prompt);
      const verdict = { verdict: "revise", summary: "Not yet." };
      return view.call("review_submit", { candidate_id: candidateId, ...verdict });
    }
    if (!isWriting(view) || draftVersion === 0) return writeReport(view, prose(chars, 1));

    const last = Math.min(versions, draftVersion + VERSIONS_PER_TURN);
    for (let version = draftVersion; version < last; version += 1) {
      const edits = [
        { old_text: `Mark ${version} stays open`, new_text: `Mark ${version} is done` },
      ];
      const answer = await view.call("draft_patch", {
        base_version: version,
        edits,
        reason: "Edit",
      });
      assert.match(answer, /^Saved/);
    }
    return view.call("draft_submit", {});
  },

  async badPatterns(view: View, searches: number) {
    const requests = [
      { pattern: String.raw`(\w+\s*)+\(` },
      { pattern: "x", glob: `${"*a".repeat(12)}*b` },
    ];
    if (readPrompt(view.prompt).phase === "draft") {
      for (let search = 0; search < searches; search += 1) {
        assert.match(await view.call("file_search", requests[search % 2]), /takes too long/);
      }
    }
    return playCleanReport(view);
  },

  /** The fix, with so many further files of a hundred lines. */
  async largeFix(view: View, files: number) {
    if (isWriting(view)) {
      for (const name of numbered(files, (n) => `page${n}`)) {
        const content = numbered(100, (line) => `Line ${line} of the notes on ${name}.\n`).join("");
        await view.call("file_write", { path: `docs/${name}.md`, content });
      }
    }
    return playCoding(view);
  },

  async stream({ turn }: View, events: number) {
    for (const itemId of numbered(events, String)) {
      turn.emit({ type: "text", itemId, delta: `Step ${itemId} is **done**.` });
    }
    return "The end.";
  },

  answer: async (_view: View, chars: number) => prose(chars, 1),
};

export function worker(name: keyof typeof PLAYS, setting: never) {
  return async ({ prompt }: TurnRequest, turn: TurnContext) => {
    const call = async (tool: string, args: object) => (await turn.callTool(tool, args)).text;
    return { status: "completed", text: await PLAYS[name]({ prompt, call, turn }, setting) };
  };
}
