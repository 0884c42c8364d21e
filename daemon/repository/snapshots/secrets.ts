import { posix } from "node:path";
import { isTestFile } from "../commands/test-files";

const SECRET_NAME = new RegExp(
  `^(${[
    String.raw`\.env([._-].*)?|.*\.env|\.envrc|\.dev\.vars|.*\.(tfvars|tfstate)(\.\w+)?`,
    String.raw`id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|.*\.(key|pem|p8|p12|pfx|jks|keystore|ppk|kdbx|ovpn)`,
    String.raw`\.(npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|s3cfg|vault-token)|kubeconfig`,
    String.raw`.*(client.?secret|service.?account|adminsdk).*\.json`,
    String.raw`\.?(.*[._-])?(credentials?|secrets?|tokens?|passwords?)(\.(json|ya?ml|toml|ini|txt|csv|properties))?`,
  ].join("|")})$`,
  "i",
);
const TEMPLATE_NAME = /[._-](example|sample|template|dist|defaults?)(\.|$)/i;
const SECRET_FOLDER = /(^|\/)\.(ssh|aws|gnupg|kube|docker|secrets)\//;
const SECRET_CONTENT = new RegExp(
  [
    String.raw`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----|AGE-SECRET-KEY-1`,
    String.raw`\b(AKIA[0-9A-Z]{16}|gh[pousr]_\w{36}|github_pat_\w{50}|glpat-[\w-]{20}|npm_\w{36})`,
    String.raw`\b(sk-(ant|proj)-[\w-]{20}|[sr]k_live_\w{20}|xox[abpr]-[\w-]{20}|AIza[\w-]{35}|GOCSPX-)`,
  ].join("|"),
);
/** Source code is often named after secrets, or has an example of one. Data is judged by more. */
const SOURCE = /\.([cm]?[jt]sx?|py|rs|go|rb|java|kt|cs|c|cc|cpp|h|php|swift|vue|svelte|md)$/;
const MANIFEST = /[.-]lock(\.\w+)?$|^(package\.json|pyproject\.toml|Cargo\.toml)$/;
const SECRET_DATA_FOLDER = /(^|\/)(secrets?|credentials?|creds|private|keys|certs)\//i;
const SECRET_SETTING =
  /(pass(word|wd)|_pass|secret|token|api.?key|private.?key)["']?[ \t]*[:=][ \t]*["']?[^\s"'$<{%[]{3}|:\/\/[^\s:/@]{1,99}:[^\s/@$<{]{1,99}@/i;
const SECRET_CONSTANT =
  /(PASS(WORD|WD)?|SECRET(_KEY)?|API_KEY|_TOKEN)["']?[ \t]*[:=][ \t]*["'][^\s"'$<{]{6}/;

/** For files that the user has never added to Git. It errs towards yes: `git add` overrules it. */
export function looksSecret(path: string, content: Buffer): boolean {
  const name = posix.basename(path).replace(/(\.(bak|backup|old|orig|save)|~)$/, "");
  if (SECRET_FOLDER.test(path)) return true;
  const text = content.toString("latin1");
  if (SECRET_CONTENT.test(text)) return true;
  if (TEMPLATE_NAME.test(name)) return false;
  if (SECRET_NAME.test(name)) return true;
  if (SECRET_CONSTANT.test(text) && !isTestFile(path)) return true;
  const isData = !SOURCE.test(name) && !MANIFEST.test(name);
  return isData && (SECRET_DATA_FOLDER.test(path) || SECRET_SETTING.test(text));
}
