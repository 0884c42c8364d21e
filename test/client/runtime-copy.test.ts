import { existsSync, readdirSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { copyRuntime } from "../../daemon/client/runtime-copy";
import { readText, writeFiles } from "../support/git-repository";
import { scratchFolder } from "../support/scratch";

test.for(["", "0a1b2c3d4e/"])(
  "an editor with its parts in %j is copied once a version",
  async (at) => {
    const [editor, folder] = [scratchFolder(), scratchFolder()];
    const parts = ["ffmpeg.dll", "icudtl.dat", "v8_context_snapshot.bin"].map((name) => at + name);
    const files = ["Code.exe", ...parts, `${at}resources/app/addon.dll`, `${at}resources.pak`];
    writeFiles(editor, Object.fromEntries(files.map((name) => [name, "old"])));
    const copy = () => copyRuntime(folder, join(editor, "Code.exe"));

    const first = await copy();
    const copied = readdirSync(dirname(first), { recursive: true, encoding: "utf8" })
      .filter((name) => name.includes("."))
      .map((name) => name.replace("\\", "/"));
    expect(new Set(copied)).toEqual(new Set(["agent-bridge.exe", ...parts]));
    const { ino } = statSync(first);
    expect(statSync(await copy()).ino).toBe(ino);

    utimesSync(dirname(first), 0, 0);
    writeFiles(editor, { "Code.exe": "newer" });
    expect(readText(dirname(await copy()), "agent-bridge.exe")).toBe("newer");
    expect(existsSync(first)).toBe(false);
  },
);
