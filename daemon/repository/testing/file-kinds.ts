// What a changed file is, as far as the tests have to see it.
import { posix } from "node:path";
import { isNamedAsTest } from "../commands/test-files";
import { foldersAbove } from "../files/paths";
import { type CommitReader, type Difference, MODE } from "../git/commit-reader";
import { pathsOf } from "../git/scanner";

const endingIn = (...lists: string[]) => new RegExp(`\\.(${lists.join("|")})$`, "i");

const PROSE = endingIn("md|mdx|markdown|rst|adoc|asciidoc|rdoc|org|pod|tex|bib|cff|[1-8]");
const LEGAL = /^(LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGES|CHANGELOG|README)([.-][A-Z\d.-]+)?$/;
const ASSET = endingIn(
  "png|jpe?g|gif|ico|icns|webp|avif|bmp|tiff?|pdf|psd|drawio",
  "woff2?|[ot]tf|eot|mp[34]|wav|ogg|webm|mov|bin|dat",
);
/** Every other extension counts as source, so that no language passes for data by being unknown. */
const DATA = endingIn(
  "json[c5l]?|ya?ml|toml|ini|cfg|conf|properties|env|example|sample|xml|plist|webmanifest",
  "txt|[ct]sv|log|lock|lockb|snap|golden|map|pot?|mo|resx|svg|html?|css|s[ac]ss|less",
  "mod|sum|work|[cf]sproj|vbproj|slnx?|props|typed|zip|gz",
);
const TEST_MATERIAL =
  /^(spec|fixtures?)\/|(^|\/)(tests?|testdata|__(tests|snapshots|fixtures|mocks)__)\/|\.snap$|conftest\.py$/;
const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|[^/]*\.csproj)$/;

/** `data` includes settings, and `fixture` is whatever the tests have besides their own code. */
export type FileKind = "source" | "data" | "prose" | "test" | "fixture";

export async function fileKindsIn(commits: CommitReader, commit: string) {
  const manifests = pathsOf(await commits.entries(commit)).filter((path) => MANIFEST.test(path));
  const packages = new Set(manifests.map((path) => posix.dirname(path)));

  return (change: Difference): FileKind => {
    const { path } = change;
    const itsPackage = foldersAbove(path).findLast((folder) => packages.has(folder)) ?? "";
    const inPackage = posix.relative(`/${itsPackage}`, `/${path}`);
    const kind = kindByName(change);
    if (!isNamedAsTest(path) && !TEST_MATERIAL.test(inPackage)) return kind;
    return kind === "source" ? "test" : "fixture";
  };
}

function kindByName({ path, before, after }: Difference): FileKind {
  const name = posix.basename(path);
  const mode = (after ?? before)?.mode;
  if ([PROSE, LEGAL, ASSET].some((pattern) => pattern.test(name))) return "prose";
  if (mode !== MODE.file && mode !== MODE.executable) return "data";
  if (posix.extname(name) === "") return mode === MODE.executable ? "source" : "data";
  return DATA.test(name) || name === "MANIFEST.in" ? "data" : "source";
}
