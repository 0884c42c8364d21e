import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { hashOf, sha256 } from "../../../host/sha256";
import { nameSome } from "../../../present/plain-text";
import type { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError } from "../../../protocol/errors";
import type { ResultOf } from "../../../protocol/method";
import { candidateIdOf } from "../gate/candidate";
import { approvalCheck } from "../gate/gate";
import type { ModeDefinition } from "../mode";
import { type Receipt, RECEIPT_NOTE, receiptSchema, toJsonFile } from "./receipt";

const MAX_FILE_BYTES = 200_000_000;
const MAX_NAMED_FILES = 10;

export type Verification = ResultOf<typeof collaborationMethods.verify>;
export type VerifyCheck = Verification["checks"][number];

/** Where to look for an approved commit: in `repository`, or else where the run kept it. */
export interface Whereabouts {
  stateDir: string;
  repository?: string;
}

/** Rechecks an export folder against its receipt. It needs no daemon and no database. */
export async function verifyReceipt(
  modes: Partial<Record<string, ModeDefinition>>,
  dir: string,
  where: Whereabouts,
): Promise<Verification> {
  const bytes = await readRegularFile(join(dir, "receipt.json"));
  if (!bytes) throw new BridgeError("not_found", whyNoReceipt(dir));

  const receipt = parseIntact(bytes);
  const mode = receipt && modes[receipt.candidate.mode];
  const checks = [
    verifyCheck("receipt", "receipt.json is intact.", [
      !mode && "receipt.json was changed, or is of a newer format than this release reads.",
    ]),
  ];
  if (mode) {
    checks.push(...(await checkAgainst(mode, receipt, dir)));
    checks.push(...((await mode.verify?.(receipt, where)) ?? []));
  }
  return {
    ok: checks.every((check) => check.passed),
    checks,
    scripted: receipt?.scripted ?? false,
    note: RECEIPT_NOTE,
  };
}

function whyNoReceipt(dir: string): string {
  if (existsSync(join(dir, "best-effort.md"))) {
    return `${dir} holds a best effort, which was not approved, so it has no receipt.`;
  }
  return `There is no receipt.json in ${dir}. Give the folder of a completed collaboration.`;
}

async function readRegularFile(path: string): Promise<Buffer | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? readFile(path) : undefined;
}

function parseIntact(bytes: Buffer): Receipt | undefined {
  let receipt: Receipt;
  try {
    receipt = receiptSchema.parse(JSON.parse(bytes.toString()));
  } catch {
    return undefined;
  }
  const { digest, ...body } = receipt;
  const isIntact = digest === hashOf(body) && bytes.equals(Buffer.from(toJsonFile(receipt)));
  return isIntact ? receipt : undefined;
}

export function verifyCheck(
  name: string,
  success: string,
  findings: (string | false)[],
): VerifyCheck {
  const problems = findings.filter((finding) => finding !== false);
  return { name, passed: problems.length === 0, detail: problems.join(" ") || success };
}

async function checkAgainst(
  mode: ModeDefinition,
  receipt: Receipt,
  dir: string,
): Promise<VerifyCheck[]> {
  const { candidate, candidateId } = receipt;
  const final = (await readRegularFile(join(dir, "final.md"))) ?? Buffer.alloc(0);
  const gate = [...receipt.checks, ...mode.contentChecks(candidate, final.toString())];
  const files = Object.entries(receipt.files);

  return [
    verifyCheck("final", `final.md is the approved text (SHA-256 ${receipt.sha256}).`, [
      [receipt.sha256, candidate.draft?.sha256].some((hash) => hash !== sha256(final)) &&
        "final.md is not the text that was approved.",
    ]),
    verifyCheck("approvals", "Both seats approved this very candidate.", [
      (candidateIdOf(candidate) !== candidateId || candidate.goal !== receipt.goal) &&
        "The candidate in the receipt is not the one that its id names.",
      ...approvalCheck(receipt.verdicts, candidateId).todos.map(
        ({ seat }) => `The ${seat} did not approve this candidate.`,
      ),
    ]),
    verifyCheck(
      "gate",
      "Every check of the gate passed, and those on the text pass again.",
      gate.map((check) => !check.passed && `Not met: ${check.title}.`),
    ),
    verifyCheck(
      "files",
      `All ${files.length} recorded files are unchanged.${await uncoveredNote(dir, receipt)}`,
      await Promise.all(files.map(([path, hash]) => fileProblem(dir, path, hash))),
    ),
  ];
}

/** They change nothing that was approved, so they do not fail it; but none may pass for a part of it. */
async function uncoveredNote(dir: string, { files }: Receipt): Promise<string> {
  const recorded = new Set(["receipt.json", ...Object.keys(files)]);
  const folders = new Set([...recorded, "source/", "notes/"].map(folderOf));
  const uncovered: string[] = [];
  // Only where the receipt has files, so that an added tree of any size counts as one name.
  for (const folder of folders) {
    if (!isInside(folder)) continue;
    const names = await readdir(join(dir, folder)).catch(() => []);
    const paths = names.sort().map((name) => folder + name);
    uncovered.push(...paths.filter((path) => !recorded.has(path) && !folders.has(`${path}/`)));
  }
  if (uncovered.length === 0) return "";
  return ` The receipt does not cover ${nameSome(uncovered, MAX_NAMED_FILES)}.`;
}

/** With its last slash; empty at the top. */
function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

function isInside(path: string): boolean {
  return !isAbsolute(path) && !path.split(/[\\/]/).includes("..");
}

async function fileProblem(dir: string, path: string, hash: string): Promise<string | false> {
  if (!isInside(path)) return `${path} is outside the folder.`;
  const bytes = await readRegularFile(join(dir, path));
  if (!bytes) return `${path} is missing.`;
  return sha256(bytes) !== hash && `${path} was changed.`;
}
