import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { eventually } from "../../support/daemon";
import { startListener } from "../../support/listener";
import { lacks, pathOf } from "../../support/needs";
import { DUMMY_KEY } from "../../support/real-agents";
import { type Bench, ownBench, sharedBench } from "../support/bench";
import { draftRead } from "../support/fixtures";
import { codex, codexCodeMode, inThisRun } from "../support/runtimes";

const configFile = (bench: Bench) => join(bench.home, ".codex", "config.toml");
const readConfig = (bench: Bench) => readFileSync(configFile(bench), "utf8");

/** A server that never answers, but leaves a mark when it is started. */
function mcpServer(name: string, mark: string): string {
  return `\n[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${mark}"]\n`;
}

function repository(bench: Bench, cwd: string): string {
  bench.git(cwd, "init", "-q");
  bench.file(join(cwd, "AGENTS.md"), "PROJECT-RULES");
  bench.file(join(cwd, ".codex/config.toml"), mcpServer("project", join(cwd, "project-server")));
  return join(cwd, "project-server");
}

describe.skipIf(lacks("codex")).each(inThisRun([codex, codexCodeMode]))(
  "$name: the user's setup",
  (runtime) => {
    const bench = sharedBench(runtime, (bench) => {
      const top = `sandbox_mode = "danger-full-access"\nmodel_reasoning_effort = "xhigh"\n`;
      const features = "[features]\nmulti_agent_v2 = true";
      bench.file(configFile(bench), top + readConfig(bench).replace("[features]", features));
      bench.file(
        ".agents/skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: SKILL-LINE\n---\nSKILL-BODY",
      );
    });

    it("keeps the user's effort in a confined session, and nothing that acts", async () => {
      const session = bench.session({ access: "confined", tools: [draftRead] });
      const marks = [repository(bench, session.cwd), join(session.cwd, "user-server")];
      appendFileSync(configFile(bench), mcpServer("user", marks[1]!));
      appendFileSync(configFile(bench), `[projects."${session.cwd}"]\ntrust_level = "trusted"\n`);
      const loaded = () => JSON.stringify(bench.lastRequest.body).match(/SKILL-\w+|PROJECT-RULES/g);

      await bench.worker.complete(session, "Use $deploy");
      expect(bench.lastRequest.effort).toBe("xhigh");
      expect(loaded()).toBeNull();
      expect(marks.filter(existsSync)).toEqual([]);
      expect(bench.lastRequest.tools.join()).not.toMatch(/exec_command|stdin|image|agent|goal/);

      await bench.worker.complete({ ...session, access: "write" }, "Use $deploy");
      expect(loaded()).toEqual(expect.arrayContaining(["SKILL-BODY", "PROJECT-RULES"]));
      await eventually(() => expect(marks.filter(existsSync)).toEqual(marks));
    });

    it("starts no sub-agent, and tells the model a tool's limits", async () => {
      const title = { type: "string", maxLength: 77 };
      const inputSchema = { type: "object", properties: { title } };
      await bench.worker.complete(bench.session({ tools: [{ ...draftRead, inputSchema }] }), "Hi.");
      expect(bench.lastRequest.tools.join()).not.toMatch(/agent/);
      expect(JSON.stringify(bench.lastRequest.body)).toContain("At most 77 characters.");
    });

    it("gives a confined patch no way to probe a file", async () => {
      const session = bench.session({ access: "confined" });
      const file = bench.file(join(session.cwd, "pin.txt"), "1234\n");
      const guesses = ["1234", "9999"].map((pin): [string, string] => [
        "apply_patch",
        `*** Begin Patch\n*** Update File: ${file}\n@@\n-${pin}\n+0\n*** End Patch\n`,
      ]);
      const { results } = await bench.attempt(session, guesses);
      expect(results[0]).toBe(results[1]);
      expect(readFileSync(file, "utf8")).toBe("1234\n");
    });

    it("changes .git only after a yes, works without the key, and leaves the user's config as it was", async () => {
      const session = bench.session({ access: "write" });
      const projectServer = repository(bench, session.cwd);
      bench.file(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
      const before = readConfig(bench);
      const commit = "touch in && git add in && git commit -qm In; echo key=[$SCRIPTED_KEY]";
      const { results } = await bench.attempt(session, [runtime.runAndAsk(commit)], {
        requestPermission: async () => true,
      });
      await bench.worker.release(session);
      await bench.attempt(session, [
        runtime.run("touch again .git/hooks/out .git/commondir; git config a.b c; mv .git moved"),
      ]);

      const made = ["in", "again", ".git/hooks/out", ".git/commondir", "moved"].filter((name) =>
        existsSync(join(session.cwd, name)),
      );
      expect(made).toEqual(["in", "again"]);
      expect(bench.git(session.cwd, "log", "--format=%s")).toBe("In\n");
      expect(bench.git(session.cwd, "config", "--list")).not.toContain("a.b");
      expect(results[0]).toContain("key=[]");
      expect(readConfig(bench)).toBe(before);
      expect(existsSync(projectServer)).toBe(false);
      expect(JSON.stringify(bench.lastRequest.body)).toContain("PROJECT-RULES");
    });
  },
);

describe.skipIf(lacks("codex"))("Codex: its config and login", () => {
  it("is not ready on a broken config, and does not fall back", async () => {
    const bench = await ownBench(codex);
    appendFileSync(configFile(bench), "\n[broken\n");
    expect((await bench.tryWorker()).answer).toMatchObject({
      failure: { message: expect.stringContaining("config.toml") },
    });
  });

  it("works behind a version manager's shim, with the rules above its folder", async () => {
    const bench = await ownBench(codex);
    const command = bench.file("shim", `#!/bin/sh\nexec node '${pathOf("codex")}' "$@"\n`);
    rmSync(join(bench.home, "bin/codex"));
    bench.worker = await bench.startWorker({ command });
    repository(bench, bench.folder("shop"));
    const beside = bench.file("shop/beside.txt", "BESIDE");
    const session = bench.session({ access: "read-only", cwd: bench.folder("shop/api") });
    const { results } = await bench.attempt(session, [codex.run(`expr 6 '*' 7; cat ${beside}`)]);
    expect(results[0]).toMatch(/^42$/m);
    expect(results[0]).not.toContain("BESIDE");
    expect(JSON.stringify(bench.lastRequest.body)).toContain("PROJECT-RULES");
  });

  it("prefers a subscription to a stray key, and says when that login is revoked", async () => {
    const bench = await ownBench(codex);
    const { url } = await startListener('{"error":{"code":"refresh_token_invalidated"}}', 401);
    const config = readConfig(bench).replace(/env_key.*/, "requires_openai_auth = true");
    bench.file(configFile(bench), `chatgpt_base_url = "${url}"\n${config}`);
    Object.assign(bench.env, { OPENAI_API_KEY: DUMMY_KEY, CODEX_REFRESH_TOKEN_URL_OVERRIDE: url });
    const claims = {
      "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "a" },
    };
    const token = ["{}", JSON.stringify(claims), "dummy"]
      .map((part) => Buffer.from(part).toString("base64url"))
      .join(".");
    const tokens = {
      id_token: token,
      access_token: token,
      refresh_token: "dummy",
      account_id: "a",
    };
    bench.file(".codex/auth.json", JSON.stringify({ tokens, last_refresh: new Date() }));

    const worker = await bench.startWorker();
    const failure = { code: "logged_out", message: expect.stringContaining("codex login") };
    expect(await worker.call("checkLogin", {})).toMatchObject({ failure });
    bench.model.script = () => ({ status: 401 });
    expect(await worker.failure(bench.session(), "Hi.")).toMatchObject(failure);
    expect(JSON.stringify(bench.model.requests.map(({ headers }) => headers))).not.toContain(
      DUMMY_KEY,
    );
  });

  it("notices a login that was made after it started", async () => {
    const bench = await ownBench(codex);
    bench.file(
      configFile(bench),
      readConfig(bench).replace(/env_key.*/, "requires_openai_auth = true"),
    );
    const worker = await bench.startWorker();
    expect(await worker.call("checkLogin", {})).toMatchObject({
      failure: { code: "logged_out", message: expect.stringContaining("codex login") },
    });

    bench.file(".codex/auth.json", JSON.stringify({ OPENAI_API_KEY: DUMMY_KEY }));
    expect(await worker.call("checkLogin", {})).toEqual({ ok: true, login: "api_key" });
    await worker.complete(bench.session(), "Hi.");
    expect(bench.lastRequest.headers.authorization).toBe(`Bearer ${DUMMY_KEY}`);
  });
});
