import * as z from "zod";
import { withoutNpmAdditions } from "../../../client/npm-environment";
import { sha256 } from "../../../host/sha256";
import { usersVariables } from "../../../host/variables";
import { adoptionInFull } from "../../../present/coding-wording";
import { traitsOf } from "../../../present/modes";
import { adoptionSchema } from "../../../protocol/coding";
import { codingMethods } from "../../../protocol/coding-api";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { allowingRelativePaths } from "../client-paths";
import { nextOffset, pageOfText, place, requireSameText } from "../paging";
import { approvalOf, approvalSchema } from "../standing";
import { CHANGES, defineTool, READS, withAgentText } from "./tool";

const UNDER_REVIEW = {
  approved: false,
  outcome: "NOT APPROVED: this is the change under review. A review approves only its findings.",
};

const diff = defineTool({
  name: "collaboration_diff",
  title: "Read the diff",
  description: `${codingMethods.diff.description} Read on until nextOffset is null.`,
  annotations: READS,
  input: codingMethods.diff.params.extend(place),
  output: withAgentText({
    ...approvalSchema.shape,
    ...codingMethods.diff.result.omit({ diff: true }).shape,
    sha256: z.string().describe("Of the whole diff."),
    nextOffset,
    content: z.string(),
  }),
  run: ({ id, paths, ...asked }, { daemon }) =>
    daemon.use(async (client) => {
      // First, because the change of a run that has completed can no longer move.
      const run = await client.call(collaborationMethods.summary, { id });
      const found = await client.call(codingMethods.diff, { id, paths });
      const hash = sha256(found.diff);
      requireSameText(asked, hash);
      const approval = traitsOf(run).isReview ? UNDER_REVIEW : approvalOf(run);
      return { ...approval, ...found, sha256: hash, ...pageOfText(found.diff, asked.offset) };
    }),
});

const adopt = defineTool({
  name: "collaboration_adopt",
  title: "Adopt a code change",
  description: `Bring the change to the user's repository. It never overwrites local work. Do this only when the user asks, and in the way that they ask: "commit" makes a new branch and leaves the checkout alone, "apply" changes the working files, "merge" merges into the current branch, and "patch" writes a file. A change that both agents have not approved is refused. Set allowUnapproved only if the user, told that it is not approved, asks for it all the same. Likewise push (pullRequest), or skip hooks or tests, only if they ask.`,
  annotations: { ...CHANGES, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  input: allowingRelativePaths(codingMethods.adopt.params.omit({ environment: true })),
  output: withAgentText({
    outcome: z.string().describe("What was done, with any warnings. Pass it on to the user."),
    ...adoptionSchema.shape,
  }),
  async run(input, { daemon, locate }) {
    const adoption = await daemon.call(codingMethods.adopt, {
      ...(await locate(input)),
      environment: usersVariables(withoutNpmAdditions(process.env)),
    });
    return { outcome: adoptionInFull(adoption), ...adoption };
  },
});

export const changeTools = [diff, adopt];
