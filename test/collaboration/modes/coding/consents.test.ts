import { describe, expect, test } from "vitest";
import { paths } from "../../../repository/git/fixture";
import { NODE_PROJECT, nodeTest, playCoding, runCommand } from "../../../support/coding-script";
import { lacks } from "../../../support/needs";
import { except, prose, type Turn } from "../../fake-agents";
import { codingRig, outcomes, startCoding } from "./coding-run";

const manifest = (fields: object) =>
  JSON.stringify({ scripts: { test: "node --test" }, ...fields });
const writeManifest = (fields: object) => (turn: Turn) =>
  turn.call("file_write", { path: "package.json", content: manifest(fields) });

describe.skipIf(lacks("bwrap"))("a base whose tests fail", () => {
  const files = { "two.test.mjs": NODE_PROJECT.regressionTest.content };

  test("is put to the user before any turn, and the run goes on if they say yes", async () => {
    const { rig } = await startCoding(undefined, { files });
    const waiting = await rig.rest();
    expect(waiting).toMatchObject({ status: "waiting", spent: { turns: 0 } });
    expect(waiting.ledger[0].text).toMatch(/fail before any change[^]*adds two/);

    await expect(rig.call("decide", { item: "Q1", text: "No problem" })).rejects.toThrow(
      /"yes" alone, or "no"/,
    );
    expect((await rig.decide("Q1", "Yes.")).status).toBe("completed");
    expect(rig.agents.turn("peer scope 1").prompt).toMatch(/Tests on the base.*failed/);
  });

  test("cancels the run if they say no", async () => {
    const { rig } = await startCoding(undefined, { files });
    await rig.rest();
    expect((await rig.call("decide", { item: "Q1", text: "no" })).status).toBe("cancelled");
    expect(rig.agents.turns).toEqual([]);
  });
});

describe.skipIf(lacks("bwrap"))("a changed test script", () => {
  const options = {
    files: { "test.sh": "node --test\n" },
    request: { testCommand: "sh test.sh" },
  };
  const setScript = (content: string) => (turn: Turn) =>
    turn.call("file_write", { path: "test.sh", content });

  test("is not run if the user declines, and must be undone", async () => {
    const { rig } = await startCoding(
      except({
        "initiator draft 1": setScript("true\n"),
        "initiator draft 2": setScript("node --test\n"),
      }),
      options,
    );
    const waiting = await rig.rest();
    expect(waiting.ledger[0].text).toMatch(/what the test command runs[^]*-node --test\n\+true/);
    const run = await rig.decide("Q1", "no");

    expect(rig.agents.turn("initiator draft 2").prompt).toMatch(/did not accept.*"test.sh"/);
    expect([run.status, ...outcomes(run, "gate")]).toEqual(["completed", "passed"]);
    expect(paths(run.code.files)).not.toContain("test.sh");
  });

  test("needs consent again when it changes again, and the receipt has both answers", async () => {
    const { rig } = await startCoding(
      except({
        "initiator draft 1": setScript("node --test # one\n"),
        "peer draft 1": setScript("node --test # two\n"),
      }),
      options,
    );
    for (const item of ["Q1", "Q2"]) {
      expect((await rig.rest()).status).toBe("waiting");
      await rig.call("decide", { item, text: "yes" });
    }
    expect((await rig.rest()).status).toBe("completed");
    const { consents } = rig.receipt().candidate.code;
    expect(consents).toMatchObject(Array(2).fill({ kind: "test_script", granted: true }));
  });
});

describe.skipIf(lacks("bwrap"))("set-up", () => {
  const options = {
    files: { "package.json": manifest({}), "package-lock.json": "{}" },
    section: {
      test: "node --test",
      setup:
        "mkdir -p node_modules && cp package.json node_modules/ && cp package.json package-lock.json",
    },
  };
  const addDependency = except({
    "initiator draft 1": writeManifest({ dependencies: { pad: "1" } }),
  });

  test("runs once on the base, and on changed dependencies only with consent", async () => {
    let installed = "";
    const { rig } = await startCoding(
      except({
        "initiator draft 1": writeManifest({ dependencies: { pad: "1" } }),
        "peer review": async ({ call }) => {
          installed = await runCommand(call, "cat node_modules/package.json");
        },
      }),
      options,
    );
    const waiting = await rig.rest();
    expect(waiting.ledger[0].text).toMatch(/with the network and your registry logins/);
    expect(outcomes(waiting, "setup")).toEqual(["passed"]);

    const run = await rig.decide("Q1", "y");
    expect(run.status).toBe("completed");
    expect(installed).toContain("pad");
    expect(paths(run.code.files)).toEqual([
      "add.mjs",
      "package-lock.json",
      "package.json",
      "two.test.mjs",
    ]);
    const networked = run.code.runs.filter(({ grants }) => grants.network);
    expect(networked.map(({ purpose }) => purpose)).toEqual(["setup", "setup"]);
  });

  test("is asked for with all of a manifest's diff, even if its text imitates a diff", async () => {
    const fields = { name: "\u2028diff --git x", config: "after it", dependencies: { pad: "1" } };
    const script = except({ "initiator draft 1": writeManifest(fields) });
    const { rig } = await startCoding(script, options);

    const { ledger } = await rig.rest();
    expect(ledger[0].text).toContain('"config":"after it","dependencies":{"pad":"1"}');
  });

  test("does not run on the agents' code if the user declines", async () => {
    const { rig } = await startCoding(addDependency, options);
    await rig.rest();
    const run = await rig.decide("Q1", "No");

    expect(run.status).toBe("completed");
    const setUps = run.code.runs.filter(({ purpose }) => purpose === "setup");
    expect(setUps.map(({ commit }) => commit)).toEqual([run.code.base]);
    expect(run.caveats).toEqual([expect.stringContaining("tested with those of the base")]);
  });

  test("that fails on the agents' dependencies goes back to them", async () => {
    const { rig } = await startCoding(
      except({
        "initiator draft 1": writeManifest({ dependencies: { broken: "1" } }),
        "initiator draft 2": writeManifest({}),
      }),
      { ...options, section: { test: "node --test", setup: "! grep broken package.json" } },
    );
    await rig.rest();
    expect((await rig.decide("Q1", "yes")).status).toBe("completed");
    expect(rig.agents.turn("initiator draft 2").prompt).toMatch(
      /broken[^]*Set-up failed with your dependencies/,
    );
  });

  test("that fails for a reason outside the manifest can be tried again, with consent", async () => {
    const setup = '! grep pad package.json || test -n "$REGISTRY"';
    const { rig, repo } = await startCoding(addDependency, {
      ...options,
      section: { test: "node --test", setup },
    });
    await rig.rest();
    const waiting = await rig.decide("Q1", "yes");
    expect(waiting.status).toBe("waiting");
    expect(waiting.ledger[1].text).toMatch(/Set-up failed .*with the network/);
    expect(outcomes(waiting, "setup").slice(1)).toEqual(["failed"]);

    rig.config = { repositories: { [repo.root]: { env: ["REGISTRY=up"] } } };
    expect((await rig.decide("Q2", "yes")).status).toBe("completed");
  });

  test("needs a new consent if the same dependencies are undone and come back", async () => {
    const { rig } = await startCoding(
      except({
        "initiator draft 1": writeManifest({ dependencies: { pad: "1" } }),
        "peer draft 1": async (turn) => {
          await writeManifest({})(turn);
          await turn.call("file_write", { path: "bad.test.mjs", content: "throw 1;\n" });
        },
        "initiator draft 2": writeManifest({ dependencies: { pad: "1" } }),
      }),
      { ...options, section: { test: "node --test", setup: "true" } },
    );
    await rig.rest();
    const { status, code } = await rig.decide("Q1", "yes");
    expect(status).toBe("waiting");
    expect(code.consents).toMatchObject([{ granted: true }, { granted: null }]);
    expect(code.runs.filter(({ purpose }) => purpose === "setup")).toHaveLength(2);
  });

  test("is not offered while a conflict keeps one seat's manifest from the user", async () => {
    const dependencies = { pad: "1", trim: "1" };
    const { rig } = await startCoding(async (turn) => {
      const { name, call } = turn;
      if (name === "initiator scope 1") {
        await call("work_split", { initiator: ["add.mjs"], peer: ["two.test.mjs"] });
      }
      if (name === "initiator draft 1") await writeManifest({ dependencies: { pad: "1" } })(turn);
      if (name === "peer draft 1") await writeManifest({ dependencies: { trim: "1" } })(turn);
      if (name === "peer draft 2") {
        await call("conflict_resolve", {
          path: "package.json",
          content: manifest({ dependencies }),
        });
      }
      return prose(await playCoding(turn));
    }, options);

    const { ledger, code } = await rig.rest();
    expect(code.conflict).toBeNull();
    expect(ledger).toMatchObject([{ text: expect.stringMatching(/pad[^]*trim/) }]);
  });

  test("that fails on the base stops the run, which a grant can mend; its value stays secret", async () => {
    const files = { "env.test.mjs": nodeTest("has its variable", "assert.ok(process.env.TOKEN)") };
    const { rig, repo, start } = await codingRig(undefined, { files });
    await start({ setupCommand: 'test -n "$TOKEN"' });
    const stopped = await rig.rest();
    expect(stopped).toMatchObject({ status: "degraded", spent: { turns: 0 } });
    expect(stopped.cause.message).toMatch(/set-up command .* exited with 1[^]*runs.1\.log/);

    rig.config = {
      repositories: { [repo.root]: { env: ["TOKEN=hunter2"], allow_ports: [45_432] } },
    };
    await rig.call("continue");
    expect((await rig.rest()).status).toBe("completed");
    const receipt = rig.read("receipt.json");
    expect(JSON.parse(receipt).runs.at(-1).grants).toMatchObject({
      variables: ["TOKEN"],
      ports: [45_432],
    });
    expect(receipt + rig.read("metadata.json")).not.toContain("hunter2");
  });
});
