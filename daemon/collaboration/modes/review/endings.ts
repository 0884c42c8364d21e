// A review's forms of the tools that end a turn: each also takes the reviewer's caveats.
import * as z from "zod";
import type { Seat } from "../../../protocol/collaboration";
import { openItems, raiseItem } from "../../engine/state/ledger";
import type { StoredRun } from "../../engine/state/stored-run";
import { analysisSubmit } from "../../engine/tools/scope-tools";
import { authorsVerdict, challengersVerdict } from "../../engine/tools/short-tools";
import { defineTool, text } from "../../engine/tools/tool";

const MAX_CAVEATS = 20;

const caveats = z
  .array(text(500))
  .max(3)
  .default([])
  .describe(
    "For the reader: what you could not examine or run. Only those that are not listed yet.",
  );

function recordCaveats(stored: StoredRun, raisedBy: Seat, texts: string[]): void {
  for (const caveat of texts) {
    const known = openItems(stored.state.ledger, "uncertainty");
    if (known.length >= MAX_CAVEATS || known.some((item) => item.text === caveat)) continue;
    raiseItem(stored, { kind: "uncertainty", raisedBy, text: caveat });
  }
}

const analysis = defineTool({
  ...analysisSubmit,
  input: analysisSubmit.input.extend({ caveats }),
  run(input, stored, caller) {
    recordCaveats(stored, caller.seat, input.caveats);
    return analysisSubmit.run(input, stored, caller);
  },
});

const author = defineTool({
  ...authorsVerdict,
  input: authorsVerdict.input.omit({ draft: true }).extend({
    overview: text(1500)
      .optional()
      .describe(
        "Opens the review: what the change does and what matters most, in a few sentences. Name no finding by its id, since they are numbered anew. Leave it out to keep the present one.",
      ),
    caveats,
  }),
  run(input, stored, caller) {
    if (input.overview !== undefined) stored.update({ overview: input.overview });
    recordCaveats(stored, caller.seat, input.caveats);
    return authorsVerdict.run(input, stored, caller);
  },
});

const challenger = defineTool({
  ...challengersVerdict,
  input: challengersVerdict.input.extend({ caveats }),
  run(input, stored, caller) {
    recordCaveats(stored, caller.seat, input.caveats);
    return challengersVerdict.run(input, stored, caller);
  },
});

export const reviewEndings = { analysis, author, challenger };
