import { describe, expect, test } from "vitest";
import { runUntil } from "../../routines/rig";
import { preparedChat } from "../../support/mattermost/rig";
import { lacks } from "../../support/needs";
import { realBridge } from "../../support/real-bridge";
import { turns } from "../../support/scripted-model";
import { claude, codex, inThisRun, pi } from "../../workers/support/runtimes";

for (const runtime of inThisRun([codex, claude, pi])) {
  const agent = runtime.command;

  describe.skipIf(lacks(...runtime.needs))(runtime.name, () => {
    test("answers in its routed channel, with a file each way and a permission by reaction, and runs a routine", async () => {
      const script = turns(async (turn) => {
        const attached = /is at (\S*notes\.txt)/.exec(JSON.stringify(turn.history))![1];
        const [item] = /milk/.exec(await turn.call(...runtime.read(attached)))!;
        await turn.call(...runtime.runAndAsk(`echo ${item} > list.txt`));
        await turn.call("share_file", { path: "list.txt" });
        return { text: ["Here is ", "your list."] };
      });
      const { bridge, model } = await realBridge(script);
      const rig = await preparedChat({
        bridge,
        mattermost: {
          default_agent: agent === "codex" ? "claude" : "codex",
          channels: { "ask-codex": "codex", "ask-claude": "claude", "ask-pi": "pi" },
        },
        config: { agents: { codex: {}, claude: {}, pi: {} } },
      });
      await rig.connect();
      const { server } = rig;
      const channel = server.addChannel(`ask-${agent}`, [server.bot, server.ada]);
      const files = { "notes.txt": "Buy milk." };
      const root = server.post(server.ada, channel, "@bridge make a list", { files });

      const request = await rig.answerTo(root);
      expect(request.message).toMatch(new RegExp(`${agent} asks for permission[^]*echo milk`));
      server.reactTo(server.ada, request, "white_check_mark");
      const answer = await rig.answerTo(request);
      expect(answer.message).toBe("Here is your list.");
      expect(server.filesOf(answer)).toEqual({ "list.txt": "milk\n" });

      model.script = ({ prompt }) => (prompt.includes("Which") ? "The first." : "Two TODOs.");
      await rig.ask("!routine add todos --every 1d Count the TODOs", root);
      const sent = { outcome: "completed", delivery: { state: "delivered" } };
      const { delivery } = await runUntil(rig.client, "todos", sent);
      const report = server.posts.get(delivery.postId!)!;
      expect(report.message).toContain("Two TODOs.");
      expect(await rig.ask("Which is older?", report)).toBe("The first.");
      const history = JSON.stringify(model.requests.at(-1)!.history);
      expect(history).toContain("Two TODOs.");
      expect(history).not.toContain("make a list");
      expect(JSON.stringify(model.requests)).not.toContain(server.bot.token);
    });
  });
}
