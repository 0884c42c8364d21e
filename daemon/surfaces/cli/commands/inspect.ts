import type { Command } from "commander";
import { readMessages } from "../../../client/pages";
import { describeRun } from "../../../present/run";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { addForRun, type JsonOption, outputFor } from "../command";
import { callDaemon, withDaemon } from "../daemon";
import { detailLines } from "../render/collaboration";
import { itemLines, messageLines, paragraphs } from "../render/ledger";
import { decideHint, noteLines } from "../render/next-step";

export function addInspectCommands(program: Command): void {
  addForRun(program, "collaboration", "Show a run's agents, drafts, checks and open questions.", [
    "collaboration 3f2a",
  ]).action(async (id: string, options: JsonOption) => {
    const run = await callDaemon(collaborationMethods.get, { id });
    outputFor(options).report(run, detailLines(run));
  });

  addForRun(program, "messages", "Show what the agents and you said.", ["messages 3f2a"]).action(
    showMessages,
  );

  addForRun(program, "disagreements", "Show the disagreements and how each was settled.", [
    "disagreements 3f2a",
  ]).action(showDisagreements);

  addForRun(
    program,
    "artifact",
    "Print the result. Unless both agents approved it, it is marked NOT APPROVED.",
    ["artifact 3f2a", "artifact 3f2a > report.md"],
  ).action(showArtifact);
}

function showMessages(id: string, options: JsonOption): Promise<void> {
  return withDaemon(async (daemon) => {
    const run = await daemon.call(collaborationMethods.summary, { id });
    const messages = await readMessages(daemon, run.id);
    const lines = paragraphs(messages.map((message) => messageLines(run, message)));
    outputFor(options).report({ messages }, messages.length > 0 ? lines : ["No messages yet."]);
  });
}

async function showDisagreements(id: string, options: JsonOption): Promise<void> {
  const run = await callDaemon(collaborationMethods.get, { id });
  const disagreements = run.ledger.filter((item) => item.kind === "disagreement");
  const blocks = disagreements.map((item) => [...itemLines(run, item), ...decideHint(run, item)]);
  const lines = blocks.length > 0 ? paragraphs(blocks) : ["No disagreement was recorded."];
  outputFor(options).report({ disagreements }, lines);
}

function showArtifact(id: string, options: JsonOption): Promise<void> {
  return withDaemon(async (daemon) => {
    const artifact = await daemon.call(collaborationMethods.artifact, { id });
    const run = await daemon.call(collaborationMethods.summary, { id });
    const { scripted, tested, caveats } = run;
    const { kind, path, content, status } = artifact;
    // By the artifact's own status: the run may have completed since that text was read.
    const { outcome } = describeRun({ ...run, status });
    const output = outputFor(options);

    if (output.json || output.isTerminal) {
      output.report({ ...artifact, approved: kind === "final", scripted, tested, caveats }, [
        { quote: content },
        // Last, where it is still on the screen after a long text.
        outcome,
        ...noteLines(run),
        `File: ${path}`,
      ]);
      return;
    }
    // In the text itself, so that the warning follows it into a file.
    output.document(kind === "final" ? content : `> ${outcome}\n\n${content}`);
    output.warn(noteLines(run));
  });
}
