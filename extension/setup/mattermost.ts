import * as vscode from "vscode";
import { messageOf } from "../../daemon/host/errors";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { mattermostMethods } from "../../daemon/protocol/mattermost-api";
import type { ResultOf } from "../../daemon/protocol/method";
import { setContext } from "../ui/commands";
import type { DaemonLink } from "../daemon/link";
import { notice } from "../ui/text";

type Account = ResultOf<typeof mattermostMethods.check> & { token: string };

const LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]"];

/** The token goes over the daemon's private socket to its .env, and is kept nowhere else. */
export async function connectMattermost(link: DaemonLink): Promise<void> {
  await link.ensureRunning();
  const { mattermost } = await link.call(daemonMethods.status, {});
  const account = await askForAccount(link, mattermost?.url ?? "");
  if (!account) return;

  const { url, token, bot, isBot, allowedUsers } = account;
  const whose = isBot
    ? `The bot is @${bot}.`
    : `The token is that of @${bot}, a person, not a bot.`;
  const status = await ask(
    {
      step: 3,
      prompt: `${whose} Who may use it? Each of them can run code on this machine.`,
      placeholder: "User names, separated by commas",
      value: allowedUsers.join(", "),
    },
    (names) => {
      const users = names.split(/[\s,;]+/).filter(Boolean);
      return link.call(mattermostMethods.connect, { url, token, allowedUsers: users });
    },
  );
  if (!status) return;
  if (status.state !== "connected") {
    const reason = status.reason ?? "It is still connecting.";
    throw new BridgeError(
      "bad_config",
      `The settings are saved, but it is not connected. ${reason}`,
    );
  }
  setContext("mattermostConnected", true);
  const message = `Connected. Send @${bot} a direct message.`;
  void vscode.window.showInformationMessage(notice(message));
}

/** A wrong token is asked for again in place, and a wrong address leads back to the first step. */
async function askForAccount(
  link: DaemonLink,
  knownUrl: string,
  problem?: string,
): Promise<Account | undefined> {
  const prompt = "The address of your Mattermost site";
  const placeholder = "https://chat.example.com";
  const url = await ask({ step: 1, prompt, placeholder, value: knownUrl, problem }, (typed) =>
    Promise.resolve(typed.includes("://") ? typed : `https://${typed}`),
  );
  if (url === undefined) return undefined;

  const outcome = await ask(
    { step: 2, prompt: tokenPrompt(url), isSecret: true },
    async (token) => {
      try {
        return { ...(await link.call(mattermostMethods.check, { url, token })), token };
      } catch (error) {
        if (error instanceof BridgeError && error.code === "invalid_input") return error;
        throw error;
      }
    },
  );
  if (outcome instanceof BridgeError) return askForAccount(link, url, outcome.message);
  return outcome;
}

function tokenPrompt(url: string): string {
  const prompt = "The bot's access token, from Integrations > Bot Accounts.";
  const address = URL.canParse(url) ? new URL(url) : undefined;
  const isExposed = address?.protocol === "http:" && !LOCAL_HOSTS.includes(address.hostname);
  return isExposed ? `${prompt} With http, it crosses the network unencrypted.` : prompt;
}

interface Question {
  step: number;
  prompt: string;
  placeholder?: string;
  value?: string;
  problem?: string;
  isSecret?: boolean;
}

/** Stays open, with the reason and what was typed, until `accept` succeeds or the user gives up. */
function ask<Answer>(question: Question, accept: (typed: string) => Promise<Answer>) {
  const box = vscode.window.createInputBox();
  box.title = "Connect Mattermost";
  box.step = question.step;
  box.totalSteps = 3;
  box.prompt = notice(question.prompt);
  box.placeholder = question.placeholder;
  box.value = question.value ?? "";
  box.password = question.isSecret ?? false;
  box.validationMessage = question.problem && notice(question.problem);
  box.ignoreFocusOut = true;

  return new Promise<Answer | undefined>((resolve) => {
    async function submit(): Promise<void> {
      if (box.busy || box.value.trim() === "") return;
      box.busy = true;
      try {
        resolve(await accept(box.value.trim()));
      } catch (error) {
        box.validationMessage = notice(messageOf(error));
        box.busy = false;
      }
    }
    box.onDidAccept(submit);
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => {
    box.dispose();
  });
}
