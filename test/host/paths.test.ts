import { resolve } from "node:path";
import { expect, test } from "vitest";
import { resolvePaths } from "../../daemon/host/paths";

const HOME = "/home/u";

test("the defaults follow XDG, which ignores empty and relative values", () => {
  expect(resolvePaths({ HOME, XDG_STATE_HOME: "", XDG_CONFIG_HOME: "here" })).toMatchObject({
    stateDir: "/home/u/.local/state/agent-bridge",
    socket: "/home/u/.local/state/agent-bridge/daemon.sock",
    configFile: "/home/u/.config/agent-bridge/config.yaml",
    envFile: "/home/u/.config/agent-bridge/.env",
    workspacesDir: "/home/u/.local/share/agent-bridge/workspaces",
  });
  expect(resolvePaths({ HOME, XDG_STATE_HOME: "/s" }).stateDir).toBe("/s/agent-bridge");
});

test("the overrides may start with ~ or be relative", () => {
  const paths = resolvePaths({ HOME, AGENT_BRIDGE_STATE: "~/s/", AGENT_BRIDGE_CONFIG: "c.yaml" });
  expect(paths).toMatchObject({ stateDir: "/home/u/s", configFile: resolve("c.yaml") });
});

test("workspaces stay outside a state folder that is put where they would be", () => {
  const paths = resolvePaths({ HOME, XDG_STATE_HOME: "/x", XDG_DATA_HOME: "/x" });
  expect(paths.workspacesDir).toBe("/x/agent-bridge-data/workspaces");
});

test("a long state path, counted in bytes, gets a short socket that no shell variable moves", () => {
  const socket = (state: string, env = {}) =>
    resolvePaths({ HOME, AGENT_BRIDGE_STATE: state, ...env }).socket;
  const long = `/${"状".repeat(40)}`;
  expect(socket(long)).toMatch(/^\/tmp\/agent-bridge-\w{24}\/daemon\.sock$/);
  expect(socket(long, { TMPDIR: "/a", XDG_RUNTIME_DIR: "/b" })).toBe(socket(long));
  expect(socket(`${long}2`)).not.toBe(socket(long));
});

test("Windows gets a named pipe for each state folder", () => {
  const pipe = (USERPROFILE: string) => resolvePaths({ USERPROFILE }, "win32").socket;
  expect(pipe("/users/a")).toMatch(/^\\\\\.\\pipe\\agent-bridge-\w{24}$/);
  expect(pipe("/users/a")).not.toBe(pipe("/users/b"));
});
