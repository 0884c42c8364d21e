import { ownChat } from "../support/mattermost/rig";

/** The daemon's areas each add to the table of commands, so only a running bot has all of it. */
export async function chatReference(): Promise<string> {
  const chat = await ownChat();
  return [
    "<!-- Generated from the bot's own help by `npm run schema`. -->",
    "# Chat commands",
    "This page holds the bot's help. [Chat and conversations](../chat.md) is the guide.",
    "## !help",
    await chat.ask("!help"),
    "## !routine help",
    await chat.ask("!routine help"),
  ].join("\n\n");
}
