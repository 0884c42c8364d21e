// Reviews whose outcome is an exit code, as for a hook or CI.
import { writeFile } from "node:fs/promises";
import { messageOf } from "../../host/errors";
import { asFlag } from "../../present/options/naming";
import { type Reviewed, sarifOf } from "../../present/sarif";
import { collaborationMethods } from "../../protocol/collaboration-api";
import { BridgeError, invalidInput } from "../../protocol/errors";
import type { ParamsOf } from "../../protocol/method";
import type { Severity } from "../../protocol/review";
import { UserRepository } from "../../repository/git/user-repository";
import { EXIT } from "./command";
import { callDaemon } from "./daemon";
import { terminalPath } from "./options";
import type { Output } from "./output";
import { watch } from "./watch/watch";

export const ALREADY_REVIEWED =
  "This change was reviewed before, so no agent was called. Here is that review:";

export type ReviewRequest = ParamsOf<typeof collaborationMethods.start>;

export interface ReviewOptions {
  failOn?: Severity;
  sarif?: string;
}

/** It stops at the first that does not pass, whose exit code then stands. */
export async function reviewAndWait(
  requests: ReviewRequest[],
  { failOn, sarif }: ReviewOptions,
  output: Output,
): Promise<void> {
  const reviewed: Reviewed[] = [];
  for (const request of requests) {
    reviewed.push(await reviewUntilSettled(request, failOn, output));
    if (process.exitCode !== EXIT.ok) break;
  }
  if (sarif !== undefined) await writeSarif(sarif, reviewed);
}

/** Git reads the index again after its hook, so it would commit what is staged in the meantime. */
async function reviewUntilSettled(
  request: ReviewRequest,
  failOn: Severity | undefined,
  output: Output,
) {
  for (;;) {
    const before = await stagedIn(request);
    const reviewed = await review(request, failOn, output);
    if (process.exitCode !== EXIT.ok || before === (await stagedIn(request))) return reviewed;
    output.print(["More was staged during the review, so that is reviewed too."]);
  }
}

async function stagedIn({ staged, repository = ".", indexFile }: ReviewRequest) {
  if (!staged) return undefined;
  const { git } = await UserRepository.open(repository);
  const env = indexFile === undefined ? undefined : { GIT_INDEX_FILE: indexFile };
  return git.text(["ls-files", "--stage"], { env });
}

async function review(request: ReviewRequest, failOn: Severity | undefined, output: Output) {
  // If the reader of the output leaves, the program ends with the code that it has then.
  process.exitCode = EXIT.failure;
  try {
    const start = { ...request, searchPath: terminalPath() };
    const run = await callDaemon(collaborationMethods.start, start);
    if (run.status === "completed") output.print([ALREADY_REVIEWED]);
    output.report(await watch(run, output, { failOn, isUnattended: true }), []);
    return await callDaemon(collaborationMethods.get, { id: run.id });
  } catch (error) {
    if (!(error instanceof BridgeError) || error.code !== "nothing_to_review") throw error;
    const message = messageOf(error, asFlag);
    output.report({ status: error.code, message, findings: [] }, [message]);
    process.exitCode = EXIT.ok;
    return { whyNone: message };
  }
}

export async function writeSarif(file: string, reviewed: Reviewed[]): Promise<void> {
  await writeFile(file, sarifOf(reviewed)).catch((error: unknown) => {
    throw invalidInput(`The SARIF file could not be written: ${messageOf(error)}`);
  });
}
