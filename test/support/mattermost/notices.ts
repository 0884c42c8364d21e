import { eventually } from "../daemon";
import type { Post } from "./model";
import type { StandIn } from "./server";

/**
 * For a test that wants a run's direct message, with any daemon:
 *
 *     const server = await StandIn.start(); // close it afterwards
 *     const { mattermost, envFile } = notifySetup(server);
 *     // Put `mattermost` in the config and write `envFile` to paths.envFile, with mode 0o600.
 *     // Then start the daemon, or call mattermost/reconnect.
 *     const { root, post } = await noticeOf(server, run.id, "Both agents approved");
 *     server.filesOf(post)["final.md"];
 *     server.reply(server.ada, root, "yes");
 */
export function notifySetup(server: StandIn) {
  return {
    mattermost: { url: server.url, allowed_users: ["ada"], notify: "ada", max_retry_delay_ms: 200 },
    envFile: `MATTERMOST_TOKEN=${server.bot.token}\n`,
  };
}

/** The threads that the bot has opened with Ada about that run. */
export function noticeRoots(server: StandIn, runId: string): Post[] {
  const { id: channelId } = server.direct(server.ada, server.bot);
  return server
    .botPosts()
    .filter((post) => post.channel_id === channelId && post.root_id === "")
    .filter(({ message }) => message.split("\n", 1)[0].includes(runId));
}

/** Waits for the run's thread, and for the first post in it that holds the text. */
export function noticeOf(server: StandIn, runId: string, text = "") {
  return eventually(() => {
    const [root] = noticeRoots(server, runId);
    const posts = root ? [root, ...server.botPosts(root)] : [];
    const post = posts.find(({ message }) => message.includes(text));
    if (post) return { root, post };
    throw new Error(`No "${text}" in ${JSON.stringify(posts.map(({ message }) => message))}`);
  });
}
