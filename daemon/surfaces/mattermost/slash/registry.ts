import { messageOf } from "../../../host/errors";
import { BridgeError } from "../../../protocol/errors";
import { sha256 } from "../../../host/sha256";
import { Table } from "../../../store/table";
import type { Context } from "../context";
import { Client } from "../server/client";
import { ServerError } from "../server/errors";
import { checkedToken } from "../server/http";

const COMMANDS = [
  { trigger: "bridge", hint: "COMMAND", description: "Agent Bridge: try /bridge help" },
  { trigger: "reload", hint: "AGENT", description: "Agent Bridge: swap an agent's worker" },
];

interface Registered {
  id: string;
  teamId: string;
  word: string;
  tokenSha256: string;
}

/** The slash commands that this daemon has registered. Only a hash of each one's token is kept. */
export class SlashRegistry {
  private readonly table: Table<Registered>;

  constructor(private readonly context: Context) {
    this.table = new Table(context.store, "mattermost_slash_commands");
  }

  /** The trigger that a token was issued for. Comparing hashes gives nothing away by its timing. */
  triggerOf(token: string): string | undefined {
    return this.table.find({ tokenSha256: sha256(token) })?.word;
  }

  /** Running it again updates the commands that it made. */
  async register({ team: teamName, token }: { team?: string; token?: string }) {
    const { client, clock, settings, config } = this.context;
    const { url, slash_commands: listener } = settings();
    if (!listener) {
      const fix = `Set mattermost.slash_commands.url in ${config.path} to where the server can reach this machine.`;
      throw new BridgeError("bad_config", fix);
    }
    const adminToken = token && checkedToken(token, "MATTERMOST_ADMIN_TOKEN");
    const admin = adminToken ? new Client(clock, () => ({ url, token: adminToken })) : client;
    const commands: { team: string; trigger: string }[] = [];
    try {
      const all = await client.teams();
      const teams = all.filter(({ name }) => !teamName || name === teamName.toLowerCase());
      if (teams.length === 0) {
        const known = all.map(({ name }) => name).join(", ") || "none";
        throw new BridgeError("not_found", `Add the bot to that team first. Its teams: ${known}.`);
      }
      for (const team of teams) {
        for (const command of COMMANDS) {
          await this.save(admin, team, command, listener.url);
          commands.push({ team: team.name, trigger: command.trigger });
        }
      }
    } catch (error) {
      throw error instanceof ServerError ? explained(error) : error;
    }
    return { commands };
  }

  private async save(
    admin: Client,
    team: { id: string; name: string },
    { trigger, hint, description }: (typeof COMMANDS)[number],
    url: string,
  ): Promise<void> {
    const existing = (await admin.slashCommands(team.id)).find(
      (other) => other.trigger === trigger,
    );
    if (existing && existing.url !== url && !this.table.find({ id: existing.id })) {
      const message = `/${trigger} in ${team.name} belongs to another integration. Remove that one, or use !${trigger === "bridge" ? "help" : trigger}.`;
      throw new BridgeError("conflict", message);
    }
    const { id, token } = await admin.saveSlashCommand({
      id: existing?.id,
      team_id: team.id,
      trigger,
      url,
      method: "P",
      display_name: "Agent Bridge",
      auto_complete: true,
      auto_complete_hint: hint,
      auto_complete_desc: description,
    });
    await this.context.store.write(() => {
      this.table.delete({ teamId: team.id, word: trigger });
      this.table.insert({ id, teamId: team.id, word: trigger, tokenSha256: sha256(token) });
    });
  }
}

function explained(error: ServerError): BridgeError {
  if (error.status !== 401 && error.status !== 403) {
    return new BridgeError(
      "conflict",
      `The commands were not all registered: ${messageOf(error)}.`,
    );
  }
  return new BridgeError(
    "unauthorized",
    "That account may not manage slash commands, and a plain bot never may. Run this again with " +
      "a team admin's personal access token in MATTERMOST_ADMIN_TOKEN. It is used once and not stored.",
  );
}
