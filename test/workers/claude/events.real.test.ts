import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { eventually } from "../../support/daemon";
import { listenOnLoopback } from "../../support/listener";
import { lacks } from "../../support/needs";
import type { Call } from "../../support/scripted-model";
import { type Bench, ownBench, sharedBench } from "../support/bench";
import { claude } from "../support/runtimes";

const fetchOf = (url: string): Call => ["WebFetch", { url, prompt: "What is it?" }];

/** WebFetch speaks only HTTPS, so the page needs a certificate that this home trusts. */
async function servePage(bench: Bench, text: string): Promise<string> {
  const [key, cert] = [join(bench.home, "key.pem"), join(bench.home, "cert.pem")];
  const request =
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  bench.env.NODE_EXTRA_CA_CERTS = cert;

  const server = createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    ({ url }, response) => {
      if (url === "/to-file")
        response.writeHead(302, { location: `file://${bench.home}/secret.txt` });
      else response.writeHead(url === "/page" ? 200 : 404, { "content-type": "text/plain" });
      response.end(text);
    },
  );
  return `https://${await listenOnLoopback(server)}`;
}

describe.skipIf(lacks("claude", "openssl"))("Claude Code: fetching", () => {
  it("reports only a page that it really read, and reads no local file or server unasked", async () => {
    const bench = await ownBench(claude);
    const origin = await servePage(bench, "High tide is at noon.");
    const secret = bench.file("secret.txt", "the-secret-words");
    bench.worker = await bench.startWorker();
    const seat = () => bench.session({ access: "confined", web: true });
    const local = await bench.attempt(seat(), [fetchOf(`${origin}/page`)]);
    expect(local.results[0]).toContain("nobody can be asked");

    bench.worker = await bench.startWorker({ args: ["--allowedTools=WebFetch(domain:127.0.0.1)"] });
    const urls = [
      `${origin}/page`,
      `${origin}/missing`,
      `${origin}/to-file`,
      `file://${secret}`,
      secret,
    ];
    const turn = await bench.attempt(seat(), urls.map(fetchOf));

    expect(turn.results[0]).toContain("High tide is at noon.");
    expect(turn.results.join()).not.toContain("the-secret-words");
    expect(turn.all("research")).toEqual([{ type: "research", kind: "fetch", target: urls[0] }]);

    bench.worker = await bench.startWorker();
    const refused = await bench.attempt(bench.session({ access: "ask", web: true }), [
      fetchOf(urls[0]!),
    ]);
    expect(refused.results[0]).toContain("did not allow");
    expect(refused.all("research")).toEqual([]);
  });
});

describe.skipIf(lacks("claude"))("Claude Code: events", () => {
  const bench = sharedBench(claude);

  it("puts a question to the user, and the answer to the model", async () => {
    const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
    const questions = [
      { question: "Which colour?", header: "Colour", options, multiSelect: false },
    ];
    const askQuestion = vi.fn().mockResolvedValueOnce("Teal").mockResolvedValueOnce(null);
    const ask: Call = ["AskUserQuestion", { questions }];
    const { results } = await bench.attempt(bench.session({ access: "ask" }), [ask, ask], {
      askQuestion,
    });
    expect(askQuestion).toHaveBeenCalledWith({ text: "Which colour?", options: ["Red", "Blue"] });
    expect(results).toEqual([
      expect.stringContaining("Teal"),
      expect.stringContaining("did not answer"),
    ]);
  });

  it("reports a plan", async () => {
    const todos = [{ content: "Read", status: "completed", activeForm: "Reading" }];
    const { events, results } = await bench.attempt(bench.session(), [["TodoWrite", { todos }]]);
    expect(results[0]).not.toMatch(/error/i);
    expect(events).toContainEqual({ type: "progress", kind: "plan", text: "[x] Read" });
  });

  it("shows that it is busy while a command is silent", async () => {
    bench.model.script = () => ({ call: "Bash", args: { command: "tail -f /dev/null" } });
    const turn = bench.worker.start(bench.session(), "Wait.");
    await turn.seen("progress");
    const before = turn.all("activity").length;
    await eventually(() => expect(turn.all("activity").length).toBeGreaterThan(before + 1));
    await bench.worker.interrupt(turn);
  });

  it("leaves the reader with the text that it kept, when a later block is cut", async () => {
    const session = bench.session();
    const cut = () => eventually(() => expect(turn.streamedText).toContain("Sec"));
    bench.model.script = () =>
      bench.model.requests.length === 1
        ? [{ text: "First. " }, { dropAfter: "Sec", when: cut() }]
        : "Whole.";
    const turn = bench.worker.start(session, "Answer.");
    await turn.result;
    await bench.worker.complete(session, "Next.");
    const kept = bench.lastRequest.history.filter(({ role }) => role === "assistant");
    expect(turn.streamedText).toBe(kept.map(({ text }) => text).join(""));
  });

  it("has no goals, and says so", async () => {
    const failure = await bench.worker.failure(bench.session(), "Tidy.", {
      goal: { tokenBudget: 10 },
    });
    expect(failure.code).toBe("unsupported");
  });
});
