// Lefthook rewrites the hooks in whichever folder Git uses, so the review has to come from its
// personal settings. It is an `rc` script and not a job, since lefthook runs jobs side by side
// with formatters, and skips them when it sees no files to push.
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { execa } from "execa";
import { isSeq, parseDocument, stringify } from "yaml";
import * as z from "zod";
import type { Environment } from "../../host/paths";
import { readIfPresent } from "../../host/state-folder";
import { BridgeError } from "../../protocol/errors";
import { type Hook, HOOKS } from "../../protocol/setup-api";
import { hooksFolders, REVIEW_HOOKS } from "../../repository/git/hooks-folder";
import type { UserRepository } from "../../repository/git/user-repository";
import { LEFTHOOK_RC, LEFTHOOK_RC_WORD, lefthookRcScript } from "./scripts";

const TIMEOUT_MS = 60_000;
const SETTINGS = `${REVIEW_HOOKS}/lefthook.yml`;
const PERSONAL = "lefthook-local.yml";

function settingsIn(root: string, name: "lefthook" | "lefthook-local"): string | undefined {
  return [name, `.${name}`, `.config/${name}`]
    .flatMap((stem) => ["yml", "yaml", "toml", "json", "jsonc"].map((end) => `${stem}.${end}`))
    .find((file) => existsSync(join(root, file)));
}

export function usesLefthook(root: string): boolean {
  return (settingsIn(root, "lefthook") ?? settingsIn(root, "lefthook-local")) !== undefined;
}

export async function isInLefthook(user: UserRepository, hook: Hook): Promise<boolean> {
  return (await hooksWithOurRc(user)).some((file) => basename(file) === hook);
}

async function hooksWithOurRc(user: UserRepository): Promise<string[]> {
  const { inUse } = await hooksFolders(user);
  const files = HOOKS.map((hook) => join(inUse, hook));
  return files.filter((file) => readIfPresent(file)?.includes(LEFTHOOK_RC_WORD));
}

export async function joinLefthook(user: UserRepository, env: Environment, hooks: string[]) {
  const file = user.sharedPath(SETTINGS);
  const earlier = readIfPresent(file);
  // Without ours, lefthook names the user's own `rc`.
  writeFileSync(file, "{}\n");
  const dumped = await lefthook(user, env, "dump", "--format", "json").finally(() =>
    writeFileSync(file, earlier ?? "{}\n"),
  );
  const { rc } = z.object({ rc: z.string().optional() }).parse(JSON.parse(dumped));
  writeFileSync(join(dirname(file), LEFTHOOK_RC), lefthookRcScript(rc));
  const wanted = Object.fromEntries(hooks.map((hook) => [hook, {}]));
  writeFileSync(file, stringify({ rc: LEFTHOOK_RC_WORD, ...wanted }));

  // They share their hooks, which lefthook writes anew from the settings of any of them.
  for (const root of (await worktreesOf(user)).filter(usesLefthook)) await extend(user, root);
  await lefthook(user, env, "install");
}

/** Resolves to what is left for the user to do. */
export async function leaveLefthook(user: UserRepository, env: Environment): Promise<string[]> {
  if (!existsSync(user.sharedPath(SETTINGS))) return [];
  for (const root of await worktreesOf(user)) await unextend(user, root);
  rmSync(user.sharedPath(SETTINGS));
  if ((await hooksWithOurRc(user)).length === 0) return [];
  try {
    await lefthook(user, env, "install");
  } catch {
    return ['Run "lefthook install", so that it writes its hooks anew.'];
  }
  // It has rewritten those that it needs, so these were there only for the review.
  for (const file of await hooksWithOurRc(user)) rmSync(file);
  return [];
}

async function extend(user: UserRepository, root: string): Promise<void> {
  const entry = relative(root, user.sharedPath(SETTINGS)).replaceAll(sep, "/");
  const { file, document, isEditable, text } = await personalSettings(user, root);
  if (text?.includes(SETTINGS)) return;
  if (!isEditable) {
    throw new BridgeError(
      "conflict",
      `${file} is tracked, or is not plain YAML, so it is left alone. Add "${entry}" to its "extends" list, and install the hook again.`,
    );
  }
  if (document.has("extends")) document.addIn(["extends"], entry);
  else document.set("extends", [entry]);
  writeFileSync(file, document.toString());

  const exclude = user.sharedPath("info/exclude");
  if (text !== undefined || readIfPresent(exclude)?.split("\n").includes(`/${PERSONAL}`)) return;
  mkdirSync(dirname(exclude), { recursive: true });
  appendFileSync(exclude, `\n/${PERSONAL}\n`);
}

async function unextend(user: UserRepository, root: string): Promise<void> {
  const { file, document, isEditable, text } = await personalSettings(user, root);
  const list = document.get("extends");
  if (!isEditable || !text?.includes(SETTINGS) || !isSeq(list)) return;
  list.items = list.items.filter((item) => !String(item).endsWith(SETTINGS));
  if (list.items.length === 0) document.delete("extends");
  if (document.toString().trim() === "{}") rmSync(file);
  else writeFileSync(file, document.toString());
}

async function personalSettings({ git }: UserRepository, root: string) {
  const name = settingsIn(root, "lefthook-local") ?? PERSONAL;
  const file = join(root, name);
  const text = readIfPresent(file);
  const document = parseDocument(text ?? "");
  const isTracked = (await git.ask(["ls-files", "--error-unmatch", "--", name])) !== undefined;
  const isPlain = /\.ya?ml$/.test(name) && document.errors.length === 0;
  const takesEntry = !document.has("extends") || isSeq(document.get("extends"));
  return { file, text, document, isEditable: !isTracked && isPlain && takesEntry };
}

async function worktreesOf({ git, root }: UserRepository): Promise<string[]> {
  const listed = (await git.text(["worktree", "list", "--porcelain"])).match(/(?<=^worktree ).*/gm);
  return [...new Set([root, ...(listed ?? [])])];
}

async function lefthook({ root }: UserRepository, env: Environment, ...args: string[]) {
  const { failed, stdout, stderr, shortMessage } = await execa(
    env.LEFTHOOK_BIN ?? "lefthook",
    args,
    {
      cwd: root,
      env,
      extendEnv: false,
      preferLocal: true,
      localDir: root,
      stdin: "ignore",
      timeout: TIMEOUT_MS,
      reject: false,
    },
  );
  if (!failed) return stdout;
  throw new BridgeError(
    "conflict",
    `${root} uses lefthook, which has to call the review. Make "lefthook install" work there, or name the program in LEFTHOOK_BIN. It said: ${stderr || stdout || (shortMessage ?? "")}`,
  );
}
