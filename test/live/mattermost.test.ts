// The client's checks against a real server. They post about 220 times, so use a quiet channel.
import { clientChecks } from "../support/mattermost/client-checks";

const { MATTERMOST_URL: url, MATTERMOST_TOKEN: token, MATTERMOST_CHANNEL: channel } = process.env;
if (!url || !token || !channel) {
  throw new Error("Set MATTERMOST_URL, MATTERMOST_TOKEN (a bot's) and MATTERMOST_CHANNEL.");
}

clientChecks(() => ({ url: url.replace(/\/+$/, ""), token, channel }));
