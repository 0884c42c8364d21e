import type { SourceFile } from "../state/records";
import { bullets, quoted } from "../text";

export function sourceCaveats(files: SourceFile[]): string[] {
  return files.flatMap(({ omissions = [] }) => omissions);
}

/** Blocks of a prompt. */
export function describeSources(files: SourceFile[]): string[] {
  const texts = files.filter(({ mimeType }) => !mimeType);
  const images = files.filter(({ mimeType }) => mimeType);
  const lists: [heading: string, lines: string[]][] = [
    [
      "Files from the user, to read with source_read:",
      texts.map(({ name, chars }) => `${quoted(name)} (${chars} characters)`),
    ],
    [
      "Images from the user, attached to the first message of your session. If you cannot see one, say so, and do not guess:",
      images.map(({ name }) => quoted(name)),
    ],
    ["What you were not given:", sourceCaveats(files).map(quoted)],
  ];
  return lists
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => `${heading}\n${bullets(lines)}`);
}
