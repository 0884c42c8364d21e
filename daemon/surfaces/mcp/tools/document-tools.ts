import * as z from "zod";
import { sha256 } from "../../../host/sha256";
import { summarySchema, versionInfoSchema } from "../../../protocol/collaboration";
import { collaborationMethods as methods } from "../../../protocol/collaboration-api";
import { readDraft, readResult, uriOf } from "../documents";
import { nextOffset, pageOfText, place, requireSameText } from "../paging";
import { approvalSchema } from "../standing";
import { defineTool, READS, withAgentText } from "./tool";

const page = {
  uri: z.string().describe("The whole of it, as a resource."),
  nextOffset,
  content: z.string(),
};

const draft = defineTool({
  name: "collaboration_draft",
  title: "Read the draft",
  description: `${methods.draft.description} For a further page, give the same version.`,
  annotations: READS,
  input: methods.draft.params.extend(place),
  output: withAgentText({ ...approvalSchema.shape, ...versionInfoSchema.shape, ...page }),
  async run(input, { daemon }) {
    const found = await readDraft(daemon, input.id, input.version);
    requireSameText(input, found.sha256);
    const uri = uriOf(found.id, `draft/${found.version}`);
    return { ...found, uri, ...pageOfText(found.content, input.offset) };
  },
});

const result = defineTool({
  name: "collaboration_result",
  title: "Read the result",
  description: `${methods.artifact.description} Unless "approved" is true, tell the user that it is not approved. Read on until nextOffset is null.`,
  annotations: READS,
  input: methods.artifact.params.extend(place),
  output: withAgentText({
    ...approvalSchema.shape,
    cause: summarySchema.shape.cause,
    caveats: summarySchema.shape.caveats,
    ...methods.artifact.result.omit({ content: true }).shape,
    sha256: z.string().describe("Of the whole text."),
    ...page,
  }),
  async run(input, { daemon }) {
    const found = await readResult(daemon, input.id);
    const hash = sha256(found.content);
    requireSameText(input, hash);
    const uri = uriOf(found.id, "result");
    return { ...found, sha256: hash, uri, ...pageOfText(found.content, input.offset) };
  },
});

export const documentTools = [draft, result];
