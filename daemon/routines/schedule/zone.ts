import { Cron } from "croner";
import { invalidInput } from "../../protocol/errors";

export const DAY_MS = 24 * 3_600_000;

const ADVICE = "Name it by a city, such as America/New_York or Europe/Berlin, or give UTC.";
const ZONE_IN_WORDS =
  /(?:\bin )?\(?(?:\b((?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US)\/[\w/+-]+|(?:UTC|GMT)(?: ?[+−-][\d:]+)?|[ECMP][SD]?T|[BIJK]ST|[CEW]ES?T|AE[SD]T)|\b((?:(?:new|los|hong|sao|buenos) )?\p{L}+) time)(?!\w)\)?/iu;

export function readTimeZone(written = new Intl.DateTimeFormat().resolvedOptions().timeZone) {
  const timeZone = written.trim().replaceAll(" ", "_");
  // Intl takes these, but reads BST as Bangladesh, and EST as a zone with no summer time.
  if (/^(?!UTC|GMT)[a-z]{2,4}$/i.test(timeZone) && !zoneOfCity(timeZone)) {
    throw invalidInput(`The time zone "${written}" can mean several things. ${ADVICE}`);
  }
  // Only some versions of Node take an offset, and the daemon may later run on another.
  if (/^(UTC|GMT)?_?[+−-]/i.test(timeZone)) {
    throw invalidInput(`"${written}" is only an offset. ${ADVICE}`);
  }
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    // Intl may answer with a city's former name.
    return known.toLowerCase() === timeZone.toLowerCase() ? known : timeZone;
  } catch {
    const ofCity = zoneOfCity(timeZone);
    if (ofCity === undefined) throw invalidInput(`There is no time zone "${written}". ${ADVICE}`);
    return ofCity;
  }
}

function zoneOfCity(city: string): string | undefined {
  const ending = `/${city.toLowerCase()}`;
  return Intl.supportedValuesOf("timeZone").find((zone) => zone.toLowerCase().endsWith(ending));
}

/** Takes out a zone such as "UTC", "Europe/Berlin" or "Berlin time". */
export function takeZone(words: string): { rest: string; named?: string } {
  const [whole, name, city] = ZONE_IN_WORDS.exec(words) ?? [];
  if (whole === undefined) return { rest: words };
  const named = /^(my|local)$/i.test(city ?? "") ? undefined : (name ?? city);
  return { rest: words.replace(whole, " "), named };
}

/** What a clock there shows, as if it were UTC. */
export function wallTime(epochMs: number, timeZone: string): number {
  return Date.parse(`${new Date(epochMs).toLocaleString("sv-SE", { timeZone })}Z`);
}

/** Of an ISO date and time, which is the zone's unless it has an offset. Undefined if there is none. */
export function instantOf(iso: string, timeZone: string): number | undefined {
  try {
    return new Cron(iso, { timezone: timeZone }).getOnce()?.getTime();
  } catch {
    return undefined;
  }
}
