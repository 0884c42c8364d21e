import type { Environment } from "./paths";

const HIDDEN = "[redacted]";
/** Hiding shorter values, such as `1` or `true`, would only garble the text. */
export const MIN_SECRET_CHARS = 6;

const SECRET_NAME = /token|secret|passw|passphrase|credential|authorization|cookie|(api|_)key/i;
const KEY_SHAPES = new RegExp(
  [
    String.raw`\b(?:sk|pk|rk)[-_][\w-]{16,}`,
    String.raw`\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|xox[a-z]-|AIza)[\w-]{20,}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
    String.raw`(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{16,}`,
    String.raw`(?<=://[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)`,
    String.raw`(?<=(?:token|secret|password|api_?key)=)[^\s&"']{6,}`,
    String.raw`-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`,
  ].join("|"),
  "g",
);

/** The values of the variables whose names suggest a secret. */
export function secretValues(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && SECRET_NAME.test(name) ? [value] : [],
  );
}

/** Wider than what a log hides, since keeping a variable from an agent garbles nothing. */
export function looksSecret(name: string, value: string): boolean {
  const suggestive = /(^|_)(pass|pwd|pat|auth|creds?|dsn|session|private|webhook)(_|$)|key$/i;
  const isOfDesktop = /^(DBUS|XDG|DESKTOP|SSH)_/.test(name);
  const isNamed = SECRET_NAME.test(name) || (suggestive.test(name) && !isOfDesktop);
  // A registry's address may carry a token in place of a user's name.
  const namesUser = /https?:\/\/[^\s/]+@/i.test(value);
  return isNamed || namesUser || redact(value, []) !== value;
}

/** Hides the known secrets, and anything shaped like a key. */
export function redact(text: string, secrets: string[]): string {
  const longestFirst = secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .sort((a, b) => b.length - a.length);
  return longestFirst
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
    .replace(KEY_SHAPES, HIDDEN);
}

/** Works on the parsed values, so that escapes hide no secret and the result is still JSON. */
export function redactJson(json: string, secrets: string[]): string {
  return JSON.stringify(JSON.parse(json), (key, value: unknown) => {
    if (typeof value !== "string") return value;
    return SECRET_NAME.test(key) ? HIDDEN : redact(value, secrets);
  });
}
