// Gradle finds what it has downloaded by the address of its source, so tests need those too.

const INIT_SCRIPT = /^\.gradle\/init\./;
const ADDRESS = /["'](https?:\/\/)(?:[^\s/@"']+@)?([\w.:/~%+-]+)["']/g;

/**
 * An init script that adds the repositories which the user's own init scripts name. Those may hold
 * logins in any form, so only their addresses are taken. Empty if there are none.
 */
export function gradleMirrorsScript(homeFiles: Record<string, string>): string {
  const addresses = Object.entries(homeFiles)
    .filter(([name]) => INIT_SCRIPT.test(name))
    .flatMap(([, text]) => [...text.matchAll(ADDRESS)])
    .map(([, scheme = "", rest = ""]) => scheme + rest);
  if (addresses.length === 0) return "";
  return `def addMirrors = { repositories ->
  ${JSON.stringify([...new Set(addresses)])}.each { address ->
    repositories.maven { url = address; allowInsecureProtocol = true }
  }
}
def areInSettings = false
beforeSettings { settings ->
  settings.pluginManagement.repositories.gradlePluginPortal()
  addMirrors(settings.pluginManagement.repositories)
}
settingsEvaluated { settings ->
  def repositories = settings.dependencyResolutionManagement.repositories
  areInSettings = !repositories.empty
  if (areInSettings) addMirrors(repositories)
}
allprojects { project ->
  addMirrors(project.buildscript.repositories)
  if (!areInSettings) addMirrors(project.repositories)
}
`;
}
