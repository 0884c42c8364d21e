import { buildSync } from "esbuild";
import { expect, test } from "vitest";

test("a daemon loads the connection and its libraries only on demand", () => {
  const entry = "daemon/main.ts";
  const options = { bundle: true, platform: "node", write: false, metafile: true } as const;
  const { inputs } = buildSync({ ...options, entryPoints: [entry] }).metafile;
  const atStart = new Set([entry]);
  for (const file of atStart) {
    for (const { path, kind, external } of inputs[file].imports) {
      if (kind !== "dynamic-import" && !external) atStart.add(path);
    }
  }
  const costly = /node_modules\/ws\/|mattermost\/(server\/|inbound\/|text\/structure)/;
  expect(Object.keys(inputs).some((file) => costly.test(file))).toBe(true);
  expect([...atStart].filter((file) => costly.test(file))).toEqual([]);
});
