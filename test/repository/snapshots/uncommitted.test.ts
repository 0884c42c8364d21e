import { renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { looksSecret } from "../../../daemon/repository/snapshots/secrets";
import { folderState, readText, TestRepository, writeFiles } from "../../support/git-repository";
import { adopt } from "../adoption/fixture";
import { contribute, emptyHome, inspect, paths, start } from "../git/fixture";

beforeEach(emptyHome);

const PLAIN = "plain text SECRET\n";
const everyObject = (git: { text(args: string[]): Promise<string> }) =>
  git.text(["cat-file", "--batch-all-objects", "--batch"]);

/** As git-crypt does: Git holds a cipher text, and the checkout the plain text. */
function encrypted() {
  const repo = new TestRepository();
  for (const way of ["clean", "smudge"])
    repo.git("config", `filter.crypt.${way}`, "tr a-zA-Z n-za-mN-ZA-M");
  repo.commit({ ".gitattributes": "vault/** filter=crypt\n", "vault/a": PLAIN, "code.js": "1\n" });
  return repo;
}

test("takes uncommitted work, but no secret, and writes nothing in the user's repository", async () => {
  const repo = new TestRepository({ "a.js": "a", ".gitignore": "*.log" });
  const key = `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\nSECRET`;
  writeFiles(repo.root, {
    ...{ "a.js": "changed", "né w.js": "", "quiet.log": "", ".env.example": "KEY=" },
    ...{ ".env": "SECRET", "api/.env.local": "SECRET", "notes/deploy": key, "meant.key": "mine" },
    "node_modules/x/index.js": "",
  });
  repo.git("add", "meant.key");
  const before = folderState(repo.root);
  const { store, base, leftOut, uncommittedOn, stateDir } = await inspect(repo.root);

  const taken = paths(await store.commits.changes(uncommittedOn!, base));
  expect(taken).toEqual([".env.example", "a.js", "meant.key", "né w.js"]);
  expect(paths(leftOut)).toEqual([".env", "api/.env.local", "notes/deploy"]);
  expect(await everyObject(store.git)).not.toContain("SECRET");
  expect(folderState(repo.root)).toEqual(before);
  expect((await inspect(repo.root, undefined, stateDir)).base).toBe(base);
});

test.each([
  ["secrets/db.txt", "hunter2", true],
  ["credentials/prod.json", "{}", true],
  ["client_secret_1.apps.googleusercontent.com.json", "{}", true],
  ["config/database.yml", "production:\n  password: hunter2\n", true],
  ["server.pem", "", true],
  [".pgpass.bak", "", true],
  ["creds.sh", "export DB_PASS=hunter2", true],
  ["local_settings.py", 'DATABASE_PASSWORD = "hunter2"', true],
  ["notes.txt", "postgres://app:hunter2@db/shop", true],
  ["credentials/store.go", "password := read()", false],
  ["config/database.yml", "password: <%= ENV['PASSWORD'] %>", false],
  ["package-lock.json", '"gtoken": "^7.0.0"', false],
])("an untracked %s with %j looks like a secret: %s", (path, content, isSecret) => {
  expect(looksSecret(path, Buffer.from(content))).toBe(isSecret);
});

test.each([
  ["touched", ({ root }) => utimesSync(join(root, "vault/a"), 1, 1)],
  ["edited", ({ root }) => writeFiles(root, { "vault/a": `${PLAIN}more` })],
  ["added", ({ root }) => writeFiles(root, { "vault/b": PLAIN })],
  ["moved", ({ root }) => renameSync(join(root, "vault/a"), join(root, "open.txt"))],
  [
    "moved and edited",
    ({ root }) => writeFiles(root, { "vault/a": null, "open.txt": `${PLAIN}more` }),
  ],
  ["moved with Git", (repo) => repo.git("mv", "vault/a", "open.txt")],
])(
  "a filtered file that is %s stays opaque, and the checkout counts as clean",
  async (_how, act) => {
    const repo = encrypted();
    act(repo);
    const { store, uncommittedOn, leftOut } = await inspect(repo.root);
    expect(uncommittedOn).toBeNull();
    expect(leftOut[0].reason).toContain("Git filter");
    expect(await everyObject(store.git)).not.toContain("SECRET");
  },
);

test("taking the filter out of .gitattributes uncovers nothing", async () => {
  const repo = encrypted();
  writeFiles(repo.root, { ".gitattributes": "", "vault/a": `${PLAIN}more` });
  expect(await everyObject((await inspect(repo.root)).store.git)).not.toContain("SECRET");
});

test("agents cannot change, add or move a filtered file, so adopting leaves it readable", async () => {
  const repo = encrypted();
  const { workspace, peer, store, base } = await start(repo);
  expect(workspace.missing).toMatchObject([{ kind: "filtered" }]);
  const cipher = readText(peer.root, "vault/a");
  writeFiles(peer.root, { "vault/a": null, moved: cipher, "vault/new": PLAIN, "code.js": "2\n" });
  const { commit, changes, leftOut } = await peer.commit("peer", "m");
  expect([paths(changes), paths(leftOut).sort()]).toEqual([
    ["code.js"],
    ["moved", "vault/a", "vault/new"],
  ]);

  await workspace.keep(commit);
  await adopt(store, { base, commit }, { as: "merge", message: "m" });
  expect([readText(repo.root, "vault/a"), readText(repo.root, "code.js")]).toEqual([PLAIN, "2\n"]);
  expect(await everyObject(store.git)).not.toContain("SECRET");
});

test("a change on top of uncommitted work is adopted alone, and that work reaches no ref", async () => {
  const repo = new TestRepository({ a: "1\n", b: "1\n" });
  writeFiles(repo.root, { b: "PRIVATE\n", "TODO.txt": "PRIVATE" });
  const { workspace, peer, store, base, uncommittedOn } = await start(repo);
  expect(readText(peer.root, "TODO.txt")).toBe("PRIVATE");
  const resultOf = async (files: Record<string, string>) => {
    await contribute(workspace, "peer", files);
    await workspace.keep(await peer.head());
    return { base, uncommittedOn, commit: await peer.head() };
  };

  await adopt(store, await resultOf({ a: "2\n" }), { as: "commit", branch: "fix", message: "Fix" });
  expect(repo.git("log", "--format=%s", "--name-only", "main..fix")).toBe("Fix\n\na");
  expect(repo.git("for-each-ref", "refs/agent-bridge")).toBe("");
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("PRIVATE");

  const entangled = await resultOf({ b: "PRIVATE, fixed\n" });
  const later = { as: "commit", branch: "later", message: "Fix" } as const;
  await expect(adopt(store, entangled, later)).rejects.toThrow(
    "builds on your uncommitted work in: b",
  );
  repo.commit({});
  await adopt(store, entangled, later);
  expect(repo.git("diff", "--name-only", "main", "later")).toBe("a\nb");
});

test("a kept snapshot outlives the commit that it was made on", async () => {
  const repo = new TestRepository({ a: "1\n" });
  repo.commit({ b: "soon amended away" });
  writeFiles(repo.root, { a: "2\n" });
  const { store, base } = await inspect(repo.root);
  await store.keep(base, "refs/agent-bridge/c1/snapshot");
  repo.git("reset", "-q", "--hard", "HEAD~1");
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "-q", "--prune=now");
  expect(String(await store.commits.readFile(base, "b"))).toBe("soon amended away");
});
