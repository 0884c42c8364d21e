import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { pathsIn } from "../host/read";

const EDITORS = [
  ...[".vscode", ".vscode-server", ".vscode-insiders", ".vscode-server-insiders", ".vscode-oss"],
  ...[".cursor", ".cursor-server", ".windsurf", ".windsurf-server", ".local/share/code-server"],
];
const CLAUDE_APP_DATA = ["Library/Application Support", "AppData/Roaming", ".config"];
const SYSTEMS: Record<string, string> = { darwin: "macos", win32: "windows" };
const PROCESSORS: Record<string, string> = { x64: "x86_64", arm64: "aarch64" };

/** The folders in which editor extensions and desktop apps keep Codex and Claude Code, newest first. */
export function bundledAgentFolders(home: string): string[] {
  const extensions = EDITORS.flatMap((editor) => pathsIn(join(home, editor, "extensions")));
  const ofExtension = (id: string) =>
    newestFirst(extensions.filter((folder) => basename(folder).toLowerCase().startsWith(`${id}-`)));
  const { platform, arch } = process;
  const target = `${SYSTEMS[platform] ?? platform}-${PROCESSORS[arch] ?? arch}`;

  const codex = [
    ...ofExtension("openai.chatgpt").map((folder) => join(folder, "bin", target)),
    ...codexInApps(home),
  ];
  const claude = [
    ...ofExtension("anthropic.claude-code").map((folder) =>
      join(folder, "resources/native-binary"),
    ),
    ...claudeInApps(home),
  ];
  return [...firstWith("codex", codex), ...firstWith("claude", claude)];
}

function codexInApps(home: string): string[] {
  const onMac = ["/Applications", join(home, "Applications")].flatMap((folder) =>
    ["Codex.app", "ChatGPT.app"].map((app) => join(folder, app, "Contents/Resources")),
  );
  const onWindows = join(home, "AppData/Local/OpenAI/Codex/bin");
  return [
    ...onMac.flatMap((resources) => [join(resources, "codex-cli/bin"), resources]),
    ...[onWindows, ...pathsIn(onWindows), join(home, "AppData/Local/Programs/ChatGPT/resources")],
  ];
}

function claudeInApps(home: string): string[] {
  const versions = CLAUDE_APP_DATA.flatMap((data) =>
    pathsIn(join(home, data, "Claude/claude-code")),
  );
  return newestFirst(versions)
    .flatMap((folder) => [folder, ...pathsIn(folder)])
    .flatMap((folder) => [folder, join(folder, "claude.app/Contents/MacOS")]);
}

function firstWith(program: string, folders: string[]): string[] {
  const file = process.platform === "win32" ? `${program}.exe` : program;
  return folders.filter((folder) => existsSync(join(folder, file))).slice(0, 1);
}

export function newestFirst(folders: string[]): string[] {
  return folders.toSorted((a, b) =>
    basename(b).localeCompare(basename(a), "en", { numeric: true }),
  );
}
