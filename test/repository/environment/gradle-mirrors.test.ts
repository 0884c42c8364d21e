import { expect, test } from "vitest";
import { Downloads } from "../../../daemon/repository/environment/downloads";
import { findRegistries } from "../../../daemon/repository/environment/registries";
import { readText, writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

test("set-up gets Gradle's init scripts, and tests only the addresses in them", async () => {
  const script = `def pass = "dummy-one"
    allprojects { repositories { maven { url = "https://me:dummy-two@mirror.test/maven" } } }`;
  const host = { home: scratchFolder(), env: {} };
  writeFiles(host.home, { ".gradle/init.d/mirror.gradle": script });
  const downloads = new Downloads(scratchFolder(), host);

  const { homeFiles } = await downloads.forSetUp("gradle testClasses", findRegistries(host));
  expect(homeFiles).toEqual({ ".gradle/init.d/mirror.gradle": script });

  const forTests = scratchFolder();
  await downloads.copyTo(forTests);
  const shared = readText(forTests, "GRADLE_USER_HOME/init.gradle");
  expect(shared).toContain('["https://mirror.test/maven"]');
  expect(shared).not.toContain("dummy");
});
