import * as z from "zod";
import { parseJson } from "../../host/read";
import type { CommitReader } from "../git/commit-reader";

const packageSchema = z.looseObject({
  scripts: z.record(z.string(), z.unknown()).catch({}),
  packageManager: z.string().catch(""),
});

export type PackageJson = z.output<typeof packageSchema>;

/** "" if the commit has no such file. */
export async function readText(commits: CommitReader, commit: string, path: string) {
  return new TextDecoder().decode((await commits.readFile(commit, path)) ?? undefined);
}

/** One that is missing or broken has no scripts and no dependencies, as for npm itself. */
export function parsePackage(text: string): PackageJson {
  return packageSchema.safeParse(parseJson(text)).data ?? packageSchema.parse({});
}
