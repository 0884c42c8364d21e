import * as z from "zod";
import type { Reproduction } from "../../../protocol/review";
import { outputSoFar } from "../command-runs";
import { Refusal } from "../refusal";
import type { State } from "../state/records";
import { quoted } from "../text";
import { browseTools } from "../tools/browse-tools";
import { commandTools, describeEnd } from "../tools/command-tools";
import { exactText, text, type TurnInHand } from "../tools/tool";
import type { AnyTool } from "../tools/toolbox";
import type { Work } from "../tools/turn-jobs";

const MAX_FILE_CHARS = 4000;

const scratchTools = commandTools("scratch copy", (command, { active, seat }, signal) =>
  active.scratch.run(seat, command, signal),
);

export function snapshotTools({ snapshot }: State): AnyTool[] {
  if (!snapshot) return [];
  return snapshot.shell ? [...browseTools, ...scratchTools] : browseTools;
}

export const reproductionInput = z
  .strictObject({
    command: text(2000).describe("For Bash, at the root. It must not change tracked files."),
    expect: text(200).describe(
      "Words that its output has because the claim is true, and only then.",
    ),
    files: z
      .array(z.strictObject({ path: text(300), content: exactText(MAX_FILE_CHARS).optional() }))
      .max(3)
      .default([])
      .describe(
        "New files that the command needs. Without content, one is taken from your scratch copy.",
      ),
  })
  .optional()
  .describe(
    "The bridge runs it on a clean copy, and records it if it shows the claim. Without one, the reader is told that this is known only by reading.",
  );

/** For a tool's `lookFirst`. A call whose reproduction does not show its claim is refused. */
export function reproducing(
  given: z.output<typeof reproductionInput>,
  { active, seat }: TurnInHand,
): Work<Reproduction> | undefined {
  if (!given) return undefined;
  return {
    soFar: () => outputSoFar(active, given.command),
    async work(signal) {
      const files = await Promise.all(
        given.files.map(async ({ path, content }) => {
          return {
            path,
            content: content ?? small(path, await active.scratch.read(seat, path, signal)),
          };
        }),
      );
      const steps = { ...given, files };
      const { run, shown, problem } = await active.scratch.reproduce(steps, signal);
      if (shown !== null) return { ...steps, exitCode: run.exitCode, output: shown };
      const why = problem ?? `its output lacks ${quoted(steps.expect)}`;
      throw new Refusal(
        `Nothing was recorded, because the reproduction does not show it: ${why}. Mend it, drop the claim, or call again without a reproduction.\n${describeEnd(run)}`,
      );
    },
  };
}

function small(path: string, content: string): string {
  if (content.length <= MAX_FILE_CHARS) return content;
  throw new Refusal(`${quoted(path)} has more than ${MAX_FILE_CHARS} characters. Shorten it.`);
}

/** For the end of a tool's answer, since a timing differs from run to run. */
export function recordedOutput(reproduction: Reproduction | undefined): string {
  return reproduction ? `\nIts recorded output:\n${reproduction.output}` : "";
}
