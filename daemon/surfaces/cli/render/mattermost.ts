import type { MattermostStatus } from "../../../protocol/mattermost-api";
import { dateAndTime, mattermostStanding } from "../../../protocol/wording";
import type { Line } from "../output";

export function mattermostLines(status: MattermostStatus): Line[] {
  return [
    `Mattermost at ${status.url}: ${mattermostStanding(status)}`,
    ...(status.reason === null ? [] : [`  ${status.reason}`]),
    ...status.problems.map(({ at, text }) => `  ${dateAndTime(at)} ${text}`),
  ];
}
