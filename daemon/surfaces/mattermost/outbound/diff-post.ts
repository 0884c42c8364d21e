import { readableDiff } from "../../../present/coding-wording";
import { looksSecret } from "../../../repository/snapshots/secrets";
import type { ChatRequest } from "../commands/command";
import type { Context } from "../context";
import { codeBlock, paragraphs } from "../text/format";

const SHOWN_CHARS = 3000;
const NEW_FILE = /^(diff --git .* "?b\/(.*?)"?\nnew file mode .*\n)/;

/** Resolves to the reply. A long diff is posted from here, since it needs a file. */
export async function replyWithDiff(
  { store, outbox }: Context,
  request: ChatRequest,
  heading: string,
  whole: string,
): Promise<string | undefined> {
  const diff = readableDiff(withoutNewSecrets(whole));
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

/** An agent may have copied or staged a secret, and others read the channel. */
function withoutNewSecrets(diff: string): string {
  const sections = diff.split(/(?<=\n)(?=diff --git )/).map((section) => {
    const [, header, path] = NEW_FILE.exec(section) ?? [];
    if (!header || !path || !looksSecret(path, Buffer.from(section))) return section;
    return `${header}(It looks like a secret, so it is not shown. It IS part of the change.)\n`;
  });
  return sections.join("");
}
