import { existsSync } from "node:fs";
import { installVsix } from "../../editor/rig/vsix";
import buildEverything from "../../support/global-setup.mjs";

export default function setup(project) {
  const { build, opensEditor, isRepeat } = JSON.parse(process.env.AGENT_BRIDGE_BENCH);
  if (isRepeat) return undefined;
  if (build) buildEverything(project);

  const codeServer = process.env.AGENT_BRIDGE_TEST_CODE_SERVER ?? "";
  return opensEditor && existsSync(codeServer) ? installVsix(project, codeServer) : undefined;
}
