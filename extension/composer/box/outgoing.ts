// Turns attachments into what the daemon takes.
import { mkdtemp, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { withExcerpts } from "../../threads/excerpt";
import { type Attachment, excerptsIn, nameOf } from "../drafts";

/** The daemon copies what it is given, so what only the editor has needs a file just for that long. */
export async function withFiles<Result>(
  attachments: Attachment[],
  use: (paths: string[]) => Promise<Result>,
): Promise<Result> {
  const scratch = await mkdtemp(join(tmpdir(), "agent-bridge-"));
  async function fileWith(attachment: Attachment, text: string): Promise<string> {
    const path = join(await mkdtemp(join(scratch, "source-")), basename(nameOf(attachment)));
    await writeFile(path, text);
    return path;
  }
  async function pathOf(attachment: Attachment): Promise<string> {
    if ("excerpt" in attachment) return fileWith(attachment, attachment.excerpt.text);
    const unsaved = unsavedText(attachment.path);
    return unsaved === undefined ? attachment.path : fileWith(attachment, unsaved);
  }
  try {
    return await use(await Promise.all(attachments.map(pathOf)));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** For a thread: selections are quoted in the text, files go along, and folders are named. */
export async function withMessage<Result>(
  typed: string,
  attachments: Attachment[],
  send: (message: { text: string; attachments: { path: string }[] }) => Promise<Result>,
): Promise<Result> {
  const paragraphs = [typed];
  const files: Attachment[] = [];
  for (const each of attachments) {
    if (!("path" in each)) continue;
    if ((await stat(each.path)).isDirectory()) paragraphs.push(`See the folder ${each.path}`);
    else files.push(each);
  }
  const text = withExcerpts(paragraphs.join("\n\n"), excerptsIn(attachments));
  return withFiles(files, (paths) => send({ text, attachments: paths.map((path) => ({ path })) }));
}

function unsavedText(path: string): string | undefined {
  return vscode.workspace.textDocuments
    .find(({ uri, isDirty }) => isDirty && uri.scheme === "file" && uri.fsPath === path)
    ?.getText();
}
