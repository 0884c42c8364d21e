import { join } from "node:path";
import { PROJECT_ROOT } from "../../support/daemon";

/** The global set-up bundles the suite. */
export const IN_HOST = {
  extensionDevelopmentPath: PROJECT_ROOT,
  extensionTestsPath: join(PROJECT_ROOT, "test/support/dist/in-host-suite.js"),
};
