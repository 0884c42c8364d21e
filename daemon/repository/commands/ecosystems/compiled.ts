import { posix } from "node:path";
import { shellWord } from "../../../host/shell-word";
import type { Ecosystem, Project } from "../project";

const C_SOURCES = /\.(c|cc|cpp|cxx|h|hh|hpp|f90)$/;
const JVM_SOURCES = /\.(java|kts?|scala|groovy)$/;
/** A filter that matches nothing: the runner is downloaded, and no test runs with the network. */
export const NO_SUCH_TEST = "noSuchTest";

export const cargo: Ecosystem = {
  sources: /\.rs$/,
  async suggest(project) {
    const from = project.find("Cargo.toml");
    if (!from) return undefined;
    // Without it, a workspace whose root is a package tests only that one.
    const all = /^\s*\[workspace[.\]]/m.test(await project.read(from)) ? " --workspace" : "";
    return { from, test: `cargo test${all} --offline --no-fail-fast`, setup: "cargo fetch" };
  },
};

export const go: Ecosystem = {
  sources: /\.go$/,
  async suggest(project) {
    const from = project.find("go.work", "go.mod");
    if (!from) return undefined;
    const work = (await project.read("go.work")).replace(/\/\/.*/g, "");
    const uses = [...work.matchAll(/^\s*use\s*(\([^)]*\)|\S+)/gm)].flatMap(
      ([, list = ""]) => list.match(/[^\s()"]+/g) ?? [],
    );
    const packages = (uses.length > 0 ? uses : ["."]).map((folder) =>
      shellWord(`${folder.startsWith(".") ? folder : `./${folder}`}/...`),
    );
    const setup = project.find("vendor/modules.txt") ? null : "go mod download";
    return { from, test: `go test ${packages.join(" ")}`, setup };
  },
};

export const cmake: Ecosystem = {
  sources: C_SOURCES,
  async suggest(project) {
    const from = "CMakeLists.txt";
    const lists = await project.read(from);
    const hasTests = /\benable_testing\s*\(|\binclude\s*\(\s*CTest|\badd_test\s*\(/i.test(lists);
    if (!/\bproject\s*\(/i.test(lists) || !hasTests) return undefined;
    const options = [...lists.matchAll(/^\s*option\s*\(\s*(\w*(?:^|_|\b)(?:TESTS?|TESTING))\s/gim)];
    const switches = options
      .map(([, name = ""]) => name)
      .filter((name) => !/DISABLE|SKIP|NO_|FUZZ|BENCH|VALGRIND/i.test(name))
      .map((name) => ` -D${name}=ON`);
    // Not "build": projects keep files of their own there.
    return {
      from,
      setup: `cmake -S . -B .cmake-build${switches.join("")}`,
      build: "cmake --build .cmake-build --parallel 4",
      test: "ctest --test-dir .cmake-build --output-on-failure",
    };
  },
};

export const meson: Ecosystem = {
  sources: C_SOURCES,
  async suggest(project) {
    const from = "meson.build";
    if (!/\bproject\s*\(/.test(await project.read(from))) return undefined;
    // Many libraries have one only to be built, and keep their tests in a Makefile.
    const files = project.paths.filter((path) => posix.basename(path) === from);
    const texts = await Promise.all(files.map((path) => project.read(path)));
    if (!texts.some((text) => /^[^#\n]*\btest\s*\(/m.test(text))) return undefined;
    const test = "meson test -C .meson-build --print-errorlogs";
    return { from, setup: "meson setup .meson-build", test };
  },
};

export const maven: Ecosystem = {
  sources: JVM_SOURCES,
  suggest(project) {
    const root = project.upwards().findLast((each) => each.find("pom.xml"));
    if (!root || !project.find("pom.xml")) return Promise.resolve(undefined);
    const way = project.wayTo(root);
    const program = root.find("mvnw") ? "sh ./mvnw" : "mvn";
    const module = shellWord(root.wayTo(project));
    const mvn = way === "." ? `${program} -B` : `cd ${way} && ${program} -B -pl ${module} -am`;
    const none = `'-Dtest=*Test*#${NO_SUCH_TEST}' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false`;
    return Promise.resolve({
      from: "pom.xml",
      setup: `${mvn} test ${none}`,
      test: `${mvn} --offline --fail-at-end test`,
    });
  },
};

export const gradle: Ecosystem = {
  sources: JVM_SOURCES,
  suggest(project) {
    const from = project.match(/^(build|settings)\.gradle(\.kts)?$/);
    if (!from) return Promise.resolve(undefined);
    const gradle = `${gradleProgram(project)} --no-daemon --console=plain --continue`;
    return Promise.resolve({
      from,
      setup: `${gradle} testClasses && (${gradle} test --tests ${NO_SUCH_TEST} || true)`,
      test: `${gradle} --offline --no-build-cache test`,
    });
  },
};

function gradleProgram(project: Project): string {
  const root = project.upwards().find((each) => each.find("gradlew"));
  return root ? `sh ${project.wayTo(root)}/gradlew` : "gradle";
}

export const dotnet: Ecosystem = {
  sources: /\.(cs|fs|vb)$/,
  suggest(project) {
    const from = project.match(/^[^/]*\.slnx?$/) ?? project.match(/^[^/]*\.(cs|fs|vb)proj$/);
    if (!from) return Promise.resolve(undefined);
    const file = shellWord(`./${from}`);
    const test = `dotnet test ${file} --no-restore`;
    return Promise.resolve({ from, setup: `dotnet restore ${file}`, test });
  },
};
