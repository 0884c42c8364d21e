import { invalidInput } from "../../protocol/errors";

const NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const ORDINALS = ["second", "third", "fourth"];
const TENS = { fifteen: 15, twenty: 20, thirty: 30, "forty[- ]five": 45, ninety: 90 };

const REWRITES: [RegExp, string][] = [
  [/\s+/g, " "],
  [/[–—]/g, "-"],
  [/ ?[&+] ?(?=[a-z]|\d\d?(?::\d\d)? ?[ap]m)| & /g, " and "],
  [/(?<=\d) ?([ap])\.? ?m\b\.?/g, "$1m"],
  [/[.!?]+$| ?o['’]?clock\b/g, ""],
  [/@ ?/g, "at "],
  ...Object.entries(TENS).map(([word, value]) => wordAs(word, `${value}`)),
  ...NUMBERS.map((word, index) => wordAs(word, `${index + 1}`)),
  [/\bat (\d\d?)h(\d\d)\b/g, "at $1:$2"],
  [/\bat (\d\d)(\d\d)\b/g, "at $1:$2"],
  [/\bat (\d\d?)h\b/g, "at $1:00"],
  wordAs("(?:an )?hour and a half", "90 minutes"),
  wordAs("half[- ](?:an )?hour", "30 minutes"),
  wordAs("quarter[- ](?:of an )?hour", "15 minutes"),
  wordAs("half[- ]hourly", "every 30 minutes"),
  wordAs("(?:12 )?(?:noon|midday)", "12pm"),
  wordAs("(?:work(?:ing)?|business|week) ?day(s?)", "weekday$1"),
  wordAs("(?<!bi-)(hour|week|month|quarter|year|fortnight|night)ly", "every $1"),
  wordAs("tonight (?:at )?midnight|midnight tonight", "midnight"),
  wordAs(String.raw`tonight (?:at )?((?:12|0?[1-5])(?::\d\d)?)(?:am)?(?![:.])`, "at $1am"),
  wordAs("annually", "every year"),
  wordAs("daily|everyday", "every day"),
  wordAs("twice", "2 times"),
  wordAs("fortnight", "2 weeks"),
  wordAs("(?:every )?other (hour|day|week|month)", "every 2 $1s"),
  wordAs("(?:every other|alternate) ([a-z]+day)s?", "every 2 weeks on $1"),
  wordAs("every (?:every|each)", "every"),
  ...ORDINALS.map((word, index) => stepAs(word, `${index + 2}`)),
  stepAs(String.raw`(?<count>\d+)(?:nd|rd|th)`, "$<count>"),
  wordAs(String.raw`every (\d+) ((?!week)[a-z]+day)s`, "every $1 weeks on $2"),
  wordAs("at at", "at"),
];

/** One spelling for each thing that has several. No word's meaning is taken away. */
export function normalize(written: string): string {
  const [unclear] = /\d+M\b/.exec(written) ?? [];
  if (unclear) {
    throw invalidInput(`Is "${unclear}" minutes or months? Write the word out.`);
  }
  const rewrite = (words: string, [pattern, as]: [RegExp, string]) => words.replace(pattern, as);
  return REWRITES.reduce(rewrite, written.normalize("NFKC").toLowerCase().trim()).trim();
}

/** "Every third day" is a step, and "every third day of the month" is a date. */
function stepAs(ordinal: string, count: string): [RegExp, string] {
  const unit = "(?<unit>minute|hour|day|week|month)(?! of)";
  return wordAs(`(?:every|each) ${ordinal} ${unit}`, `every ${count} $<unit>s`);
}

function wordAs(pattern: string, replacement: string): [RegExp, string] {
  return [new RegExp(`\\b(?:${pattern})\\b`, "g"), replacement];
}
