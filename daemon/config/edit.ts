// Changes to the user's own files. Each gives the new text and writes nothing, so that a caller can
// prepare several and then save all or none.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "dotenv";
import writeFileAtomic from "write-file-atomic";
import { type Document, isMap, isScalar, isSeq } from "yaml";
import { BridgeError } from "../protocol/errors";
import { readSettingsFile } from "./text-file";
import { validate } from "./validate";
import { YamlFile } from "./yaml-file";

export type Setting = [keys: string[], value: unknown];

/** The file with these settings, and with its comments and its other keys as they were. */
export function configWith(path: string, settings: Setting[]): string {
  const { document } = new YamlFile(path);
  for (const [keys, value] of settings) {
    keys.forEach((_key, depth) => openSection(document, keys.slice(0, depth), path));
    const old = document.getIn(keys, true);
    const comment = isScalar(old) || isSeq(old) ? old.comment : undefined;
    document.setIn(keys, Object.assign(document.createNode(value, { flow: true }), { comment }));
  }
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  validate(new YamlFile(path, text));
  return withLineEndsOf(readSettingsFile(path), text);
}

/** A section that is absent, or has nothing under it, becomes one that can take keys. */
function openSection(document: Document, keys: string[], path: string): void {
  const node: unknown = document.getIn(keys, true);
  if (isMap(node)) return;
  if (node && !(isScalar(node) && node.value === null)) {
    const message = `${path}: ${keys.join(".")} is not a plain section, so change it by hand.`;
    throw new BridgeError("bad_config", message);
  }
  const section = document.createNode({});
  if (isScalar(node))
    section.commentBefore = [node.commentBefore, node.comment].filter(Boolean).join("\n");
  document.setIn(keys, section);
}

export function envFileWith(path: string, name: string, value: string): string {
  const before = readSettingsFile(path);
  const assignment = new RegExp(String.raw`^\s*(export\s+)?${name}\s*[=:]`);
  const others = before.split(/\r\n?|\n/).filter((line) => !assignment.test(line));
  const line = /^[\w.-]+$/.test(value) ? `${name}=${value}` : `${name}='${value}'`;
  const text = `${[others.join("\n").trimEnd(), line].filter(Boolean).join("\n")}\n`;
  if (!isDeepStrictEqual(parse(text), { ...parse(before), [name]: value })) {
    throw new BridgeError("bad_config", `${path} cannot be changed safely. Set ${name} by hand.`);
  }
  return withLineEndsOf(before, text);
}

/** It follows a link, as dotfile managers make them. With no mode, the file keeps its own. */
export function saveSettingsFile(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, text, { mode });
}

function withLineEndsOf(original: string, text: string): string {
  return original.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}
