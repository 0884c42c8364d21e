import { shortCommit } from "../../../present/coding-wording";
import { invalidInput } from "../../../protocol/errors";
import type { CommandContext } from "../context";
import { warning } from "../runs/wording";
import { code, paragraphs } from "../text/format";
import type { ChatCommand } from "./command";
import { readOptions, unquoted } from "./options";
import { allowedRepository } from "./repository";
import { settingsLine } from "./thread-commands";

export function worktreeCommand(context: CommandContext): ChatCommand {
  const { conversations, talk } = context;
  return {
    name: "worktree",
    usage: "[REPOSITORY]|remove [--discard]",
    summary: "Have this thread work in a checkout of its own, or remove that.",
    async run(request) {
      const { options, text } = readOptions(request.args, { discard: "flag" });
      if (/^remove\.?$/i.test(text)) {
        const { name } = talk.existing(request);
        const thread = await conversations.removeWorktree(name, options.discard ?? false);
        return `The worktree is removed. ${settingsLine(thread)}`;
      }
      if (options.discard) throw invalidInput("`--discard` goes with `!worktree remove`.");
      const current = talk.conversation(request)?.worktreeOf;
      if (text && current) {
        const advice = "Reply `!worktree remove` first, or use another thread.";
        throw invalidInput(`This thread has a worktree of ${code(current)}. ${advice}`);
      }
      const { name, agent, cwd } = await talk.configure(request, {});
      const wanted = await allowedRepository(context, agent, unquoted(text) || (current ?? cwd));
      const { source, commit, missing } = await conversations.enterWorktree(name, wanted);
      return paragraphs(
        `This thread works in its own worktree of ${code(source)}, made from commit ${shortCommit(commit)}. It has a copy of your installed packages, but not your uncommitted work.`,
        ...missing.map(warning),
        "`!diff`, `!review` and `!commit` act on what the agent changes there.",
      );
    },
  };
}
