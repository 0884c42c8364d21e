export interface Piece {
  isCode: boolean;
  text: string;
}

/** Parts a text at its code fences. One that is not closed, as while it streams, runs to the end. */
export function splitAtFences(text: string): Piece[] {
  let lines: string[] = [];
  const pieces = [{ isCode: false, lines }];
  let fence: string | undefined;
  for (const line of text.split("\n")) {
    // A line with more than a language's name stays text, so that no words are hidden.
    const opening = fence === undefined ? /^(`{3,})[\w+#-]{0,20}$/.exec(line)?.[1] : undefined;
    if (opening === undefined && line !== fence) {
      lines.push(line);
      continue;
    }
    fence = opening;
    lines = [];
    pieces.push({ isCode: fence !== undefined, lines });
  }
  return pieces
    .map(({ isCode, lines }) => ({
      isCode,
      text: isCode ? lines.join("\n") : lines.join("\n").trim(),
    }))
    .filter((piece) => piece.text !== "");
}
