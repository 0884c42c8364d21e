import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { toolsThatFail } from "../../../daemon/repository/sandbox/probe";
import { readText, TestRepository, writeFiles, writeScripts } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";
import { lacks } from "../../support/needs";
import { emptyHome, start } from "../git/fixture";
import { listen, setUp, SYSTEM_PATH } from "./fixture";

beforeEach(emptyHome);

const greet = (port: number) => `cat < /dev/tcp/127.0.0.1/${port}`;

describe.skipIf(lacks("bwrap"))("in the sandbox", () => {
  test("only the worktree can be written, and nothing in the home folder read", async () => {
    const { home, root, run, control } = setUp();
    const shared = scratchFolder();
    writeFiles(home, { ".ssh/key": "SECRET" });
    writeFiles(shared, { data: "granted" });
    const command = `cat ${home}/.ssh/key ~/.ssh/key ${shared}/data
      touch inside ${home}/new ${shared}/new; touch ~/own "$TMPDIR/own" && echo scratch works`;

    const { output, sandbox } = await run(command, { grants: { read_only: [shared] } });
    expect(sandbox).toBe("bubblewrap");
    expect(output).not.toContain("SECRET");
    expect(output).toMatch(/granted[^]*scratch works/);
    const written = () => [`${root}/inside`, `${home}/new`, `${shared}/new`].map(fs.existsSync);
    expect(written()).toEqual([true, false, false]);
    expect((await control(command)).output).toContain("SECRET");
    expect(written()).toEqual([true, true, true]);
  });

  test("only granted variables arrive", async () => {
    const { run } = setUp(() => ({ TOKEN: "SECRET", WANTED: "yes" }));
    const grants = { env: ["WANTED", "URL=a=b", "UNSET"] };
    const { output } = await run("env; cat /proc/*/environ", { grants });
    expect(output).toMatch(/^WANTED=yes$/m);
    expect(output).toMatch(/^URL=a=b$/m);
    expect(output).not.toMatch(/SECRET|UNSET/);
  });

  test("only granted ports are open, and set-up has the network", async () => {
    const { run, control } = setUp();
    const [granted, other] = [await listen(), await listen()];
    const grants = { allow_ports: [granted] };
    expect((await control(greet(other))).output).toBe("greeting\n");
    expect((await run(greet(other))).output).toContain("Connection refused");
    expect((await run(greet(other), { grants })).output).toContain("Connection refused");
    expect(await run(`${greet(granted)}; exit 3`, { grants })).toMatchObject({
      output: "greeting\n",
      exitCode: 3,
    });
    expect((await run(greet(other), { setUp: true })).output).toBe("greeting\n");
  });

  test("a socket outside is out of reach, and a listener of its own works", async () => {
    const { home, run, control } = setUp();
    await listen(join(home, "socket"));
    const connect = `node -e 'net.connect("${home}/socket").pipe(process.stdout)'`;
    expect((await control(connect)).output).toBe("greeting\n");
    expect((await run(connect)).output).toContain("ENOENT");
    const own = `node -e 's = net.createServer((c) => c.end("own")).listen(0, "127.0.0.1", () =>
      net.connect(s.address().port, "localhost").on("end", () => s.close()).pipe(process.stdout))'`;
    expect((await run(own)).output).toBe("own");
  });

  test("no signal gets out", async () => {
    const { run, control } = setUp();
    const bystander = spawn("sleep", ["600"]);
    onTestFinished(() => void bystander.kill());
    const command = `kill -CONT ${bystander.pid}`;
    expect((await control(command)).exitCode).toBe(0);
    expect((await run(command)).output).toContain("No such process");
  });

  test("toolchains in the home folder work read-only, without the credentials beside them", async () => {
    const bins = [
      ".nvm/versions/node/v1/bin",
      ".cargo/bin",
      ".local/bin",
      "conda/bin",
      "",
      "notes",
    ];
    const { home, run, control } = setUp((home) => ({
      PATH: [...bins.map((bin) => join(home, bin)), SYSTEM_PATH].join(":"),
    }));
    const secrets = [
      ...[".nvm/versions/node/v1/etc/npmrc", ".cargo/credentials.toml", ".npmrc", "notes/file"],
      ...[".local/share/keyrings/login", ".local/share/uv/credentials/x", "conda/.condarc"],
      ...[".pyenv/versions/3/pip.conf", "go/src/private.go"],
    ];
    const tools = [".pyenv/versions/3/x", ".cargo/registry/x", "go/pkg/mod/x", "conda/lib/x"];
    writeFiles(home, Object.fromEntries(secrets.map((path) => [path, "SECRET\n"])));
    writeFiles(home, Object.fromEntries(tools.map((path) => [path, "tool\n"])));
    writeScripts(home, { ".nvm/versions/node/v1/lib/cli": "echo tool" });
    for (const bin of bins) fs.mkdirSync(join(home, bin), { recursive: true });
    fs.symlinkSync("../lib/cli", join(home, bins[0], "fake-npm"));

    const use = `fake-npm; cat $PYENV_ROOT/versions/3/x $CARGO_HOME/registry/x $GOMODCACHE/x ${home}/conda/lib/x`;
    expect((await run(use)).output).toBe("tool\n".repeat(5));
    fs.mkdirSync(join(home, ".rustup/update-hashes"), { recursive: true });
    expect((await run("test -d $RUSTUP_HOME/update-hashes")).exitCode).toBe(0);
    expect((await run("touch $CARGO_HOME/bin/x")).output).toContain("Read-only file system");
    const steal = `cd ${home}; cat ${secrets.join(" ")}`;
    expect((await control(steal)).output).toBe("SECRET\n".repeat(secrets.length));
    expect((await run(steal)).output).not.toContain("SECRET");
  });

  test("a program that links into another installation works, and colours are not forbidden", async () => {
    const { home, run } = setUp((home) => ({ PATH: `${home}/conda/bin:${SYSTEM_PATH}` }));
    writeFiles(home, { "conda/go/pkg/tool/x": "its tool\n", "conda/bin/.keep": "" });
    writeScripts(home, { "conda/go/bin/fake-go": `cat ${home}/conda/go/pkg/tool/x` });
    fs.symlinkSync("../go/bin/fake-go", join(home, "conda/bin/fake-go"));
    expect((await run('fake-go; echo "[$NO_COLOR]"')).output).toBe("its tool\n[]\n");
  });

  test("a tool is found in a folder of its own, but not in one that may hold anything", async () => {
    const folders = ["Downloads", "zig-0.14", "links"];
    const { home, run } = setUp((home) => ({
      PATH: [...folders.map((folder) => join(home, folder)), SYSTEM_PATH].join(":"),
    }));
    const tools = ["Downloads/bun", "zig-0.14/zig", "real/bin/deno"];
    writeFiles(home, { "Downloads/keys": "SECRET", "zig-0.14/lib/x": "", "links/.keep": "" });
    for (const path of tools) writeScripts(home, { [path]: `echo ${path}` });
    fs.rmSync(join(home, "links/.keep"));
    fs.symlinkSync("../real/bin/deno", join(home, "links/deno"));
    const { output } = await run(`zig; deno; cat ${home}/Downloads/keys 2>/dev/null`);
    expect(output).toBe("zig-0.14/zig\nreal/bin/deno\n");
  });

  test("the self-check names a toolchain that cannot start", async () => {
    const envOf = (home: string) => ({ PATH: `${home}/bin:/usr/bin:/bin` });
    const { home, run } = setUp(envOf);
    writeFiles(home, { "bin/README": "", "elsewhere/version": "1" });
    writeScripts(home, { "bin/bun": `cat ${home}/elsewhere/version` });

    const failures = await toolsThatFail(envOf(home), (command, root) => run(command, { root }));
    expect(failures).toContainEqual(expect.stringMatching(/^bun: .*elsewhere\/version/));
    expect(failures.join()).not.toContain("git:");
  });

  test("Git's objects are the base's history and the run's commits, and nothing else", async () => {
    const repo = new TestRepository({ a: "old\n" });
    repo.commit({ a: "new\n" });
    const stateDir = scratchFolder();
    repo.git("switch", "-qc", "other");
    repo.commit({ b: "SECRET branch" });
    writeFiles(repo.root, { c: "SECRET snapshot" });
    await start(repo, stateDir);
    repo.git("stash", "-u");
    repo.git("switch", "-q", "main");
    repo.git("gc", "-q");
    const { workspace, peer } = await start(repo, stateDir);

    const dig = "git cat-file --batch-all-objects --batch | tr -d '\\0'";
    const inside = { root: peer.root, readable: [workspace.repository.dir] };
    const { output } = await setUp().run(dig, inside);
    expect(output).toMatch(/^old$/m);
    expect(output).not.toContain("SECRET");
    expect(repo.git("cat-file", "--batch-all-objects", "--batch")).toContain("SECRET snapshot");
  });

  test("Git can look but not write, and shows nothing of the user's settings", async () => {
    const repo = new TestRepository({ a: "1\n" });
    repo.git("remote", "add", "origin", "https://user:SECRET@example.test/repo");
    repo.git("tag", "-a", "v1", "-m", "One");
    const { workspace, initiator, peer } = await start(repo);
    writeFiles(peer.root, { b: "committed" });
    await peer.commit("peer", "m");
    const { run } = setUp();
    const inside = { root: peer.root, readable: [workspace.repository.dir] };

    const look = await run("echo 2 > a; git status --porcelain; git describe --abbrev=0", inside);
    expect(look.output).toBe(" M a\nv1\n");
    const pointer = readText(peer.root, ".git");
    const pry = await run(
      `git config -l; cat "${repo.root}/.git/config"; echo x > .git; mv .git y
      echo x > ${initiator.root}/a; git -c user.name=x -c user.email=x commit -am x`,
      inside,
    );
    expect(pry.output).not.toContain("SECRET");
    expect(pry.exitCode).not.toBe(0);
    expect([readText(peer.root, ".git"), readText(initiator.root, "a")]).toEqual([pointer, "1\n"]);
  });
});
