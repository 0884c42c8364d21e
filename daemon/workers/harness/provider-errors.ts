import type { Failure } from "../../protocol/turn";

const patterns: [Failure["code"], RegExp][] = [
  [
    "logged_out",
    /^401\b|\(401\)|authentication[_ ](error|failed)|(no|invalid|incorrect)[_ ]api[_ ]key|api key not valid/i,
  ],
  ["usage_limit", /^(402|429)\b|\(429\)|(rate|usage)[_ ]limit|quota|credit balance/i],
  [
    "context_full",
    /prompt (is )?too long|context[_ ](window|length|size|overflow)|token count.*exceeds/i,
  ],
];

/** For runtimes that front many providers, and pass on only the status and words of a refusal. */
export function codeOfRefusal(words: string): Failure["code"] {
  return patterns.find(([, pattern]) => pattern.test(words))?.[0] ?? "model_error";
}

/** Whether a refusal is for going too fast, and not for a plan or a credit that is used up. */
export function isPassing(words: string): boolean {
  const isSpent = /usage[_ ]?limit|insufficient|quota|credit|billing|spend/i.test(words);
  return /\b429\b|rate[_ ]?limit/i.test(words) && !isSpent;
}
