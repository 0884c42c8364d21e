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

test("Maven's tests do not learn which mirror set-up downloaded from", async () => {
  const host = { home: scratchFolder(), env: {} };
  const downloads = new Downloads(scratchFolder(), host);
  const uses = [
    await downloads.forSetUp("mvn test", findRegistries(host)),
    await downloads.forTests(scratchFolder()),
  ];
  const notes = uses.map(({ env }) => /trackingFilename=(\S+)/.exec(env!.MAVEN_OPTS)![1]);
  expect(new Set([...notes, "_remote.repositories"]).size).toBe(3);
});
