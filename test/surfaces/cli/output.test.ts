import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Line, Output } from "../../../daemon/surfaces/cli/output";

const UNSAFE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u;
const PIECES = [
  ...["\x1b[2J", "\x1b]0;title\x07", "\x1b]8;;https://example.com\x1b\\", "\x1b", "\x9b31m"],
  ...["\r", "\n", "\r\n", "\b", "\0", "\x7f", "\x85", "\u2028", "\u202e", "\u2066", "\t", "   "],
  ...["Completed. Both agents approved", "报告", "👩‍👩‍👧", "x".repeat(50)],
];
const hostileText = fc.array(fc.constantFrom(...PIECES)).map((pieces) => pieces.join(""));
const SEEDED = { seed: 7, numRuns: 200 };

function capture(use: (output: Output) => void, { json = false, columns = undefined as any } = {}) {
  const written = { stdout: "", stderr: "" };
  const sink = (name: keyof typeof written) => ({
    columns,
    write: (text: string) => (written[name] += text),
  });
  use(new Output(json, sink("stdout"), sink("stderr")));
  return written;
}

function rows(lines: Line[], columns?: number): string[] {
  const { stdout } = capture((output) => output.print(lines), { columns });
  return stdout.slice(0, -1).split("\n");
}

describe("text from an agent or a user", () => {
  it("reaches no stream with a control character, by any way out", () => {
    fc.assert(
      fc.property(hostileText, fc.boolean(), (text, json) => {
        const written = capture(
          (output) => {
            output.report({ text }, [text, { quote: text }]);
            output.document(text);
            output.warn([text]);
            output.fail("internal", text);
          },
          { json },
        );
        expect(written.stdout + written.stderr).not.toMatch(UNSAFE);
      }),
      SEEDED,
    );
  });

  it("never starts a line, on a pipe or on a narrow terminal", () => {
    fc.assert(
      fc.property(hostileText, fc.constantFrom(undefined, 30), (text, columns) => {
        for (const row of rows([{ quote: text }], columns)) expect(row).toMatch(/^ {2}│/);
        const [first, ...rest] = rows([`note: ${text}`], columns);
        expect(first).toMatch(/^note:/);
        for (const row of rest) expect(row).toMatch(/^ {4}/);
      }),
      SEEDED,
    );
  });

  it("is wrapped by its width on the screen, so the terminal has nothing left to wrap", () => {
    expect(rows([{ quote: "报告".repeat(6) }], 20)).toEqual([
      "  │ 报告报告报告报告",
      "  │ 报告报告",
    ]);
  });

  it("keeps its words, in any script", () => {
    const quote = "\x1b[31mred\x1b[0m\r\n报告 👩‍👩‍👧 שלום\u202e";
    expect(rows([{ quote }])).toEqual(["  │ red", "  │ 报告 👩‍👩‍👧 שלום"]);
  });

  it("comes back exactly from --json", () => {
    fc.assert(
      fc.property(hostileText, (text) => {
        const { stdout } = capture((output) => output.report({ text }, []), { json: true });
        expect(JSON.parse(stdout)).toEqual({ text });
      }),
      SEEDED,
    );
  });
});

it("leaves a long path in one piece", () => {
  const path = `/${"folder/".repeat(10)}final.md`;
  expect(rows([`Result: ${path}`], 40).map((row) => row.trim())).toContain(path);
});
