/** What one run takes, with all that it inherits. docs/reference/runs.md states them. */
export const SOURCE_LIMITS = {
  files: 200,
  bytes: 100_000_000,
  /** Of a text file, and of the text in a document. */
  textBytes: 5_000_000,
  documentBytes: 25_000_000,
  /** For all documents together, so that a start is answered before a client gives up. */
  documentsMs: 45_000,
  documentMemoryBytes: 1_000_000_000,
  // Providers refuse a request with more or larger images.
  images: 20,
  imageBytes: 3_750_000,
  allImagesBytes: 15_000_000,
  imagePixels: 8000,
};

export function megabytes(bytes: number): string {
  return `${bytes / 1e6} MB`;
}

/** Why a file cannot be a source. One that the user named is refused; one in a folder is left out. */
export class Unusable extends Error {
  constructor(
    /** It follows "it", as in "is a scan". */
    readonly problem: string,
    readonly fix: string,
  ) {
    super(`${problem}. ${fix}`);
  }
}
