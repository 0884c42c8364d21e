import * as fs from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import { eventually } from "../../support/daemon";
import { preparedChat } from "../../support/mattermost/rig";
import { lacks } from "../../support/needs";
import { CODEX_MODELS, DUMMY_KEY } from "../../support/real-agents";
import { realBridge } from "../../support/real-bridge";
import { CLI, inTerminal } from "../../support/terminal";

const PROGRAMS = {
  codex: { args: ["--no-daemon"], ready: "Astra default", sessions: ".codex/sessions" },
  claude: { args: [], ready: "❯", sessions: ".claude/projects" },
};

/** As after a first run, in which the user trusted the folder. */
function skipWelcome(home: string, folder: string): void {
  const trust = `\n[projects."${folder}"]\ntrust_level = "trusted"\n[tui]\nanimations = false\n`;
  fs.appendFileSync(join(home, ".codex/config.toml"), trust);
  const state = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
    projects: { [folder]: { hasTrustDialogAccepted: true } },
  };
  fs.writeFileSync(join(home, ".claude/.claude.json"), JSON.stringify(state));
}

function sessionFiles(folder: string): Map<string, Buffer> {
  const names = fs.readdirSync(folder, { recursive: true }) as string[];
  const files = names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name));
  return new Map(files.map((file) => [file, fs.readFileSync(file)]));
}

for (const agent of ["codex", "claude"] as const) {
  it.skipIf(lacks(agent, "python"))(
    `takes a session of ${agent} from its terminal to chat and back, with its history`,
    async () => {
      const { bridge, model } = await realBridge(
        ({ prompt }) => `Noted${/^Remember (\w+)/.exec(prompt)?.[1].toUpperCase() ?? ""}.`,
        { codexModel: CODEX_MODELS.codeMode },
      );
      // Whatever an interactive program would fetch for its welcome goes no further than this.
      Object.assign(bridge.env, { HTTPS_PROXY: model.url, NO_PROXY: "127.0.0.1" });
      const shop = join(bridge.home, "shop");
      fs.mkdirSync(shop);
      skipWelcome(bridge.home, shop);
      const heardBefore = (word: string) => {
        const request = model.requests.find(({ prompt }) => prompt.startsWith(`Remember ${word}`))!;
        return request.history.flatMap(({ text }) => /^Noted([A-Z]+)/.exec(text)?.[1] ?? []);
      };

      const { args, ready, sessions } = PROGRAMS[agent];
      const own = inTerminal(bridge, [agent, ...args], shop);
      await own.shows(ready);
      await own.enter("Remember teal");
      await own.shows("NotedTEAL");
      await own.enter("/exit");
      await own.exited;
      const originals = sessionFiles(join(bridge.home, sessions));
      expect(originals.size).toBe(1);

      const config = { agents: { [agent]: { roots: [shop], hot_reload: false } } };
      const chat = await (await preparedChat({ bridge, config })).connect();
      const { server } = chat;
      const [, copyCommand] = /`(!sessions \w+)`.* in `.*shop`/.exec(await chat.ask("!sessions"))!;
      const root = server.dm(server.ada, copyCommand);
      expect((await chat.answerTo(root)).message).toMatch(/Remember teal[^]*NotedTEAL/);
      await chat.answerTo(server.reply(server.ada, root, "Remember plum"), "NotedPLUM");
      expect(heardBefore("plum")).toEqual(["TEAL"]);

      const [, thread] = /thread open (\S+)`/.exec(await chat.ask("!terminal", root))!;
      const lent = inTerminal(bridge, [...CLI, "thread", "open", thread]);
      await lent.shows("NotedPLUM");
      await lent.shows(ready);
      const waiting = server.reply(server.ada, root, "Remember sand");
      await chat.answerTo(waiting, "open in a terminal, so this request waits");
      await bridge.kill();
      await chat.connect();
      await lent.enter("Remember rust");
      await lent.shows("NotedRUST");
      expect(heardBefore("rust")).toEqual(["TEAL", "PLUM"]);
      await lent.enter("/exit");
      expect(await lent.exited).toBe(0);

      const news = await chat.answerTo(waiting, "Back from the terminal, after 1 request.");
      expect(news.message).toMatch(/Remember rust[^]*NotedRUST/);
      expect((await chat.answerTo(waiting, "NotedSAND")).message).toBe("NotedSAND.");
      expect(heardBefore("sand")).toEqual(["TEAL", "PLUM", "RUST"]);
      const { turns } = await chat.client.call(conversationMethods.get, { thread });
      expect(turns.map(({ text, elsewhere }) => [text, elsewhere])).toEqual([
        ["Remember teal", "copy"],
        ["Remember plum", undefined],
        ["Remember rust", "terminal"],
        ["Remember sand", undefined],
      ]);

      await chat.answerTo(server.reply(server.ada, root, "!compact"), "was compacted");
      await chat.answerTo(server.reply(server.ada, root, "Remember moss"), "NotedMOSS");
      expect(heardBefore("moss")).not.toContain("TEAL");

      // The copy is the thread's, and is not offered as one of the user's own.
      await eventually(async () => expect((await chat.status()).unsent).toBe(0));
      expect((await chat.ask("!sessions")).match(/!sessions \w+/g)).toEqual([copyCommand]);
      await bridge.stop();
      for (const [file, bytes] of originals) expect(fs.readFileSync(file).equals(bytes)).toBe(true);
    },
  );
}
