import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { listenOnLoopback } from "../../support/listener";
import { lacks } from "../../support/needs";
import { startPrivateNetwork } from "../../support/private-network";
import { DUMMY_KEY } from "../../support/real-agents";
import { type Bench, ownBench } from "../support/bench";
import { claude } from "../support/runtimes";

const HOUR_MS = 3_600_000;
/** Longer than any grace that a stopping process is given. */
const SLOW_RENEWAL_MS = 6000;
const STRAY_KEY = { inheritedSecrets: ["ANTHROPIC_API_KEY"] };

/** A dummy subscription, whose token server is a stand-in behind a proxy on loopback. */
async function subscribe(bench: Bench, expiresAt: number) {
  const renewals = { begun: 0 };
  const server = createServer(async (request, response) => {
    if (!request.url!.endsWith("/oauth/token")) return void response.writeHead(404).end();
    renewals.begun += 1;
    await delay(SLOW_RENEWAL_MS);
    const tokens = { access_token: "dummy-access-2", refresh_token: "dummy-refresh-2" };
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({ ...tokens, expires_in: 28_800, scope: "user:inference user:profile" }),
    );
  });
  const url = `http://${await listenOnLoopback(server)}`;
  const { proxyUrl, authorityFile } = await startPrivateNetwork({ "platform.claude.com": url });
  Object.assign(bench.env, {
    HTTPS_PROXY: proxyUrl,
    NO_PROXY: "127.0.0.1",
    NODE_EXTRA_CA_CERTS: authorityFile,
  });

  const claudeAiOauth = {
    ...{ accessToken: "dummy-access-1", refreshToken: "dummy-refresh-1", expiresAt },
    ...{ scopes: ["user:inference", "user:profile"], subscriptionType: "max" },
  };
  bench.file(".claude/.credentials.json", JSON.stringify({ claudeAiOauth }));
  return renewals;
}

describe.skipIf(lacks("claude", "openssl"))("Claude Code on a subscription", () => {
  it("prefers it to a stray key, unless the user approved that key in Claude Code", async () => {
    const bench = await ownBench(claude);
    await subscribe(bench, Date.now() + HOUR_MS);
    const worker = await bench.startWorker(STRAY_KEY);
    expect(await worker.call("checkLogin", {})).toEqual({ ok: true, login: "subscription" });
    await worker.complete(bench.session(), "Hi.");
    expect(bench.lastRequest.headers.authorization).toBe("Bearer dummy-access-1");
    expect(bench.lastRequest.headers["x-api-key"]).toBeUndefined();

    // The session's process would write its own copy of the file over this one.
    await worker.shutDown();
    const customApiKeyResponses = { approved: [DUMMY_KEY.slice(-20)], rejected: [] };
    bench.file(".claude/.claude.json", JSON.stringify({ customApiKeyResponses }));
    const next = await bench.startWorker(STRAY_KEY);
    expect(await next.call("checkLogin", {})).toEqual({ ok: true, login: "api_key" });
  });

  it("is not ended while it renews its token", async () => {
    const bench = await ownBench(claude);
    const renewals = await subscribe(bench, Date.now() - HOUR_MS);
    const worker = await bench.startWorker(STRAY_KEY);
    expect(await worker.call("checkLogin", {})).toEqual({ ok: true, login: "subscription" });
    await worker.shutDown();

    expect(renewals.begun).toBe(1);
    const stored = JSON.parse(readFileSync(join(bench.home, ".claude/.credentials.json"), "utf8"));
    expect(stored.claudeAiOauth.refreshToken).toBe("dummy-refresh-2");
  });

  it("reports how much of each window is used, and nothing for a passing 429", async () => {
    const bench = await ownBench(claude, { retries: 0 });
    await subscribe(bench, Date.now() + HOUR_MS);
    const worker = await bench.startWorker(STRAY_KEY);
    bench.model.script = () => ({ status: 429 });
    const refused = worker.start(bench.session(), "Hi.");
    expect(await refused.result).toMatchObject({ failure: { passing: true } });
    expect(refused.all("rate_limits")).toEqual([]);

    const reset = Math.round((Date.now() + HOUR_MS) / 1000);
    const facts = { status: "allowed", "5h-utilization": "0.42", "5h-reset": String(reset) };
    const headers = Object.entries(facts).map(([name, value]) => [
      `anthropic-ratelimit-unified-${name}`,
      value,
    ]);
    bench.model.script = () => [{ headers: Object.fromEntries(headers) }, { text: "Hello." }];
    const turn = await worker.complete(bench.session(), "Hi.");
    expect(turn.all("rate_limits").at(-1)?.limits).toEqual([
      { name: "five_hour", usedPercent: 42, resetsAt: reset * 1000 },
    ]);
  });
});
