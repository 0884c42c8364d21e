import prettyMs from "pretty-ms";
import { configJsonSchema } from "../../daemon/config/json-schema";

const EXAMPLE = `agents:
  codex: # nothing under it: all defaults
  claude: { model: opus, access: ask }
sessions:
  agent_timeout_ms: 1800000`;

export function configReference(): string {
  const sections = Object.entries<any>(configJsonSchema.properties!).flatMap(([name, section]) => [
    `## ${name}`,
    section.description ?? "",
    ["|Key|Type|Default|Meaning|", "|-|-|-|-|", ...rowsOf(keysHolder(section), "")].join("\n"),
  ]);
  return [
    "<!-- Generated from daemon/config/schema.ts by `npm run schema`. -->",
    "# Configuration",
    "The config is `~/.config/agent-bridge/config.yaml`, and every section is optional. For example:",
    `\`\`\`yaml\n${EXAMPLE}\n\`\`\``,
    "In a path, `~` is your home folder, and a relative path starts from the config's folder. See also [when a change applies](daemon.md#when-a-change-applies) and the [environment variables](daemon.md#environment-variables). The build writes a JSON Schema for editors to `dist/config.schema.json`.",
    ...sections,
  ].join("\n\n");
}

/** `agents` and `repositories` hold one section for each name. */
function keysHolder(section: any) {
  return section.properties ? section : section.additionalProperties;
}

function rowsOf(section: any, prefix: string): string[] {
  return Object.entries<any>(section.properties ?? {}).flatMap(([key, field]) => {
    const fallback = section.required?.includes(key) ? "required" : defaultOf(key, field.default);
    const meaning = (field.description ?? "").replace(/[|<*]/g, "\\$&");
    const row = `|\`${prefix}${key}\`|${typeOf(field)}|${fallback}|${meaning}|`;
    return [row, ...rowsOf(field, `${prefix}${key}.`)];
  });
}

function typeOf(field: any): string {
  if (field.enum) return field.enum.map((value: string) => `\`${value}\``).join(", ");
  if (field.items) return `list of ${typeOf(field.items)}`;
  if (field.properties) return "section";
  return field.additionalProperties ? "map" : field.type;
}

function defaultOf(key: string, value: any): string {
  if (value === undefined || typeof value === "object") return "";
  return key.endsWith("_ms") ? `\`${value}\` (${prettyMs(value)})` : `\`${value}\``;
}
