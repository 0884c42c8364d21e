import { dateAndTime } from "../../daemon/protocol/wording";

/** The time of day, with the date only if it is not that of `since`. */
export function timeOf(at: number, since: number): string {
  const [day, time = ""] = dateAndTime(at).split(" ");
  return day === dateAndTime(since).split(" ")[0] ? time : dateAndTime(at);
}
