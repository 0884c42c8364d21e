import { describe } from "vitest";
import { lacks } from "../support/needs";
import { coding } from "./chapters/coding";
import { repositoryWork } from "./chapters/repository";
import { firstRun } from "./chapters/first-run";
import { list } from "./chapters/list";
import { manual } from "./chapters/manual";
import { report } from "./chapters/report";
import { shareWindowWithRealAgents } from "./rig/real-agents";

describe.skipIf(lacks("code-server", "chromium", "codex", "claude", "bwrap", "gh"))(
  "the installed VSIX, with Codex and Claude Code",
  () => {
    shareWindowWithRealAgents();
    describe("the first run", firstRun);
    // These two need no real agent. They are here so that both files take as long.
    describe("the manual", manual);
    describe("the list and its daemon", list);
    describe("a report", report);
    describe("a coding run", coding);
    describe("reports and reviews on a repository", repositoryWork);
  },
);
