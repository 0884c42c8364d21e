import { join } from "node:path";

export const MAX_POINTER_BYTES = 1024;
export const POINTER_START = "version https://git-lfs.github.com/spec/v1";

export interface LfsPointer {
  sha256: string;
  size: number;
}

export function parsePointer(bytes: Buffer): LfsPointer | undefined {
  const text = bytes.toString();
  const [, sha256, size] = /^oid sha256:([0-9a-f]{64})\nsize (\d+)$/m.exec(text) ?? [];
  return text.startsWith(POINTER_START) && sha256 ? { sha256, size: Number(size) } : undefined;
}

/** Where git-lfs keeps what it has downloaded. */
export function storedAt(commonGitDir: string, { sha256 }: LfsPointer): string {
  return join(commonGitDir, "lfs", "objects", sha256.slice(0, 2), sha256.slice(2, 4), sha256);
}
