import { readableDiff } from "../../../present/coding-wording";
import { diffSections } from "../../../present/plain-text";
import { looksSecret } from "../../../repository/snapshots/secrets";
import type { ChatRequest } from "../commands/command";
import type { Context } from "../context";
import { codeBlock, paragraphs } from "../text/format";

const SHOWN_CHARS = 3000;
const HEADER = /^diff --git "?a\/(.*?)"? "?b\/(.*?)"?\n/;

/** Resolves to the reply. A long diff is posted from here, since it needs a file. */
export async function replyWithDiff(
  { store, outbox }: Context,
  request: ChatRequest,
  heading: string,
  whole: string,
): Promise<string | undefined> {
  const diff = readableDiff(withoutSecrets(whole));
  if (diff.length <= SHOWN_CHARS) return paragraphs(heading, codeBlock(diff.trimEnd(), "diff"));
  const text = paragraphs(
    heading,
    codeBlock(diff.slice(0, diff.lastIndexOf("\n", SHOWN_CHARS)), "diff"),
    "That is only its start. All of it is in change.diff.",
  );
  const to = await request.openThread();
  const files = [{ name: "change.diff", content: diff }];
  await store.write(() => outbox.queue({ key: `${request.key}:diff`, to, text, files }));
  return undefined;
}

/** Others read the channel, and even a tracked file can hold a key that was never committed. */
function withoutSecrets(diff: string): string {
  const sections = diffSections(diff).map((section) => {
    const [header = "", ...paths] = HEADER.exec(section) ?? [];
    const content = Buffer.from(section);
    if (!paths.some((path) => looksSecret(path, content))) return section;
    return `${header}(It looks like a secret, so it is not shown. It IS part of the change.)\n`;
  });
  return sections.join("");
}
