import { join } from "node:path";
import { execa } from "execa";
import { ownRuntime } from "../../../client/kept-program";
import { BridgeError } from "../../../protocol/errors";
import type { Context } from "../context";
import { megabytes, SOURCE_LIMITS, Unusable } from "./limits";
import { type DocumentFormat, readerAnswerSchema } from "./reader-contract";

/** How an Office file begins if it has a password, or is from before 2007. */
const COMPOUND_FILE = Buffer.from("d0cf11e0", "hex");
const FORMAT_NAMES = { pdf: "PDF", docx: "Word" };

export interface DocumentText {
  text: string;
  /** Their numbers, from 1. */
  pagesWithoutText: number[];
  lacksEquations: boolean;
}

/** Takes the text out of the documents of one request, which share one time limit. */
export class DocumentReader {
  private msLeft = SOURCE_LIMITS.documentsMs;

  constructor(private readonly context: Pick<Context, "programDir" | "paths">) {}

  async read(name: string, format: DocumentFormat, bytes: Buffer): Promise<DocumentText> {
    if (format === "docx" && bytes.subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE)) {
      throw new Unusable(
        "has a password, or is an old .doc file under a new name",
        "Save a copy as .docx, with no password.",
      );
    }
    const answer = await this.runReader(name, format, bytes);
    if ("failure" in answer) throw failures(format)[answer.failure];

    const pages = answer.pages.map((page) => page.replaceAll("\0", "").trim());
    const pagesWithoutText = pages.flatMap((page, index) => (page === "" ? [index + 1] : []));
    if (pagesWithoutText.length === pages.length) {
      throw new Unusable(
        "has no text, so it may be a scan",
        "Run text recognition (OCR) on it, or supply its pages as images.",
      );
    }
    const numbered = (page: string, index: number) => `[Page ${index + 1}]\n${page}`;
    const text = (format === "pdf" ? pages.map(numbered) : pages).join("\n\n");
    return { text, pagesWithoutText, lacksEquations: answer.lacksEquations };
  }

  private async runReader(name: string, format: DocumentFormat, input: Buffer) {
    const { programDir, paths } = this.context;
    const program = join(programDir, "dist", "document-reader.js");
    const result = await execa(ownRuntime(paths), [program, format], {
      input,
      // It needs none of the daemon's secrets. This makes an editor's runtime act as Node.
      env: { ELECTRON_RUN_AS_NODE: "1" },
      extendEnv: false,
      timeout: Math.max(Math.ceil(this.msLeft), 1),
      killSignal: "SIGKILL",
      reject: false,
    });
    this.msLeft -= result.durationMs;
    if (result.timedOut) {
      throw new BridgeError(
        "too_large",
        `The documents took more than ${SOURCE_LIMITS.documentsMs / 1000} seconds to read, and the time ran out at ${name}. Supply fewer, or only the pages that matter.`,
      );
    }
    if (result.failed) throw new Error(`${name} could not be read: ${result.message}`);
    return readerAnswerSchema.parse(JSON.parse(result.stdout));
  }
}

function failures(format: DocumentFormat) {
  const { textBytes, documentMemoryBytes } = SOURCE_LIMITS;
  return {
    encrypted: new Unusable("has a password", "Save a copy without one."),
    damaged: new Unusable(
      `is damaged, or is not a ${FORMAT_NAMES[format]} file`,
      "Open it, and save or export it again.",
    ),
    too_large: new Unusable(
      `has more than ${megabytes(textBytes)} of text, or takes more than ${megabytes(documentMemoryBytes)} of memory to read`,
      "Supply the pages that matter.",
    ),
  };
}
