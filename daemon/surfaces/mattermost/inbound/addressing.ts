const CODE = /(`{3,}|~{3,})[^]*?(\1|$)|`[^`\n]+`/g;

/**
 * Whether a post mentions the bot outside code, and its text without a mention at the start. The
 * event's own `mentions` will not do: it is also set for @channel, and REST has nothing like it.
 */
export function readMention(
  message: string,
  botName: string,
): { mentioned: boolean; text: string } {
  // A name can hold dots and dashes, and a sentence can end with them.
  const mention = String.raw`@${botName.replace(/\W/g, "\\$&")}(?![._-]*[\p{L}\p{N}])`;
  const anywhere = new RegExp(String.raw`(?<![\p{L}\p{N}@/])${mention}`, "iu");
  const leading = new RegExp(String.raw`^\s*${mention}[:,]?`, "iu");
  return {
    mentioned: anywhere.test(message.replace(CODE, " ")),
    text: message.replace(leading, "").trim(),
  };
}
