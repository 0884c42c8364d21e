import { describe } from "vitest";
import { lacks } from "../support/needs";
import { coding } from "./chapters/coding";
import { repositoryWork } from "./chapters/repository";
import { firstRun } from "./chapters/first-run";
import { report } from "./chapters/report";
import { shareWindowWithRealAgents } from "./rig/real-agents";

describe.skipIf(lacks("code-server", "chromium", "codex", "claude", "bwrap", "gh"))(
  "the installed VSIX, with Codex and Claude Code",
  () => {
    shareWindowWithRealAgents();
    describe("the first run", firstRun);
    describe("a report", report);
    describe("a coding run", coding);
    describe("reports and reviews on a repository", repositoryWork);
  },
);
