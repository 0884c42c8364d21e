import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.mjs"],
    include: ["test/compatibility/make-fixture.ts"],
    testTimeout: 300_000,
  },
});
