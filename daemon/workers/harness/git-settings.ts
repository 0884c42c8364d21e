import { homedir } from "node:os";
import { join } from "node:path";
import { textOf } from "../../host/read";

const FILES = [".gitconfig", ".config/git/config", ".config/git/ignore"];
const LOGIN = /:\/\/[^\s/]+@|extraheader|token|password|pass\s*=/i;

/** The user's own settings, which every Git command reads and some print. */
export function gitSettings(): { file: string; holdsLogin: boolean }[] {
  const files = FILES.map((name) => join(homedir(), name));
  return files.map((file) => ({ file, holdsLogin: LOGIN.test(textOf(file)) }));
}
