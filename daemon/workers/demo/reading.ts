export type CallTool = (name: string, args: object) => Promise<string>;

export function idsAfter(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap((match) => match.slice(1, 2));
}

/** What a script needs to know, read from the prompt as a model would have to. */
export function readPrompt(prompt: string) {
  const duties = prompt.slice(prompt.lastIndexOf("\n## Your turn\n"));
  return {
    phase: /^Phase: (\w+)/m.exec(prompt)?.[1],
    depth: /^Depth: (\w+)/m.exec(prompt)?.[1],
    isInitiator: /^Your seat: (\w+)/m.exec(prompt)?.[1] === "initiator",
    draftVersion: Number(/The draft is at version (\d+)/.exec(duties)?.[1]),
    candidateId: /candidate_id "(\w+)"/.exec(duties)?.[1],
    messagesToAnswer: idsAfter(duties, /reply_to "(M\d+)"/g),
    evidenceToCheck: idsAfter(/Open the source of each of .*/.exec(duties)?.[0] ?? "", /(E\d+)/g),
    commentsToAnswer: idsAfter(duties, /^- Answer the user on ([A-Z]\d+)/gm),
    ownFindings: idsAfter(duties, /Your finding (F\d+)/g),
    findingsToAddress: idsAfter(duties, /Address finding (F\d+)/g),
  };
}

export type Briefing = ReturnType<typeof readPrompt>;

/** One turn of a script. Returns its last words. */
export type Play = (briefing: Briefing, call: CallTool) => Promise<string>;

/** By phase. */
export type Script = Record<string, Play>;
