import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import globals from "globals";
import typescript from "typescript-eslint";

const shared = ["protocol", "present", "host", "client"];
const base = [...shared, "config"];
const core = [...base, "store", "agents"];
const work = [...core, "repository", "conversations", "collaboration", "routines", "upkeep"];

/** What each area may import besides itself. Only daemon/main.ts and daemon/app/ see them all. */
const allowedImports = {
  protocol: [],
  present: ["protocol"],
  host: ["protocol"],
  client: ["protocol", "host"],
  config: ["protocol", "host"],
  store: ["protocol", "host"],
  agents: [...base, "store"],
  repository: base,
  conversations: core,
  collaboration: [...core, "repository"],
  routines: core,
  upkeep: [...core, "repository", "conversations"],
  install: work,
  surfaces: [...work, "install"],
  workers: shared,
};
const areas = [...Object.keys(allowedImports), "app", "extension"];

const NO_MODE = {
  regex: "/modes/",
  message: "The engine knows no mode. Add what it needs to ModeDefinition.",
};

const MODE_NAME = "/^(report|collaborative_coding|review)$/";
const MODE_COMPARISONS = [
  `BinaryExpression:matches([left.name=/mode$/i], [left.property.name="mode"])[right.value=${MODE_NAME}]`,
  `BinaryExpression:matches([right.name=/mode$/i], [right.property.name="mode"])[left.value=${MODE_NAME}]`,
  "SwitchCase[test.value=/^(report|collaborative_coding)$/]",
  'CallExpression[callee.property.name="includes"] Literal[value=/^(report|collaborative_coding)$/]',
].map((selector) => ({
  selector,
  message: "Ask the mode's definition, or its traits in present/modes.ts.",
}));

const WHOLE_ZOD = {
  selector: 'ImportDeclaration[source.value="zod"][importKind="value"] > ImportSpecifier',
  message: 'Write `import * as z from "zod"`, so that a bundle holds only what is used.',
};

function importRule(files, area, allowed, ...more) {
  const forbidden = areas.filter((other) => other !== area && !allowed.includes(other));
  const prefix = area === "extension" ? "daemon/" : "";
  const patterns = [
    {
      regex: `^(\\.\\./)+${prefix}(${forbidden.join("|")})/`,
      message: `${area}/ may import only from: ${[area, ...allowed].join(", ")}.`,
    },
    ...more,
  ];
  const paths = area === "extension" ? [] : ["vscode"];
  return { files: [files], rules: { "no-restricted-imports": ["error", { paths, patterns }] } };
}

export default defineConfig(
  { ignores: ["**/dist", "**/node_modules", "test/editor/output", ".vscode-test"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["daemon/**/*.ts", "extension/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts", ".tsx"],
      "import-x/resolver-next": [createNodeResolver({ extensions: [".ts", ".tsx", ".js"] })],
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "no-restricted-syntax": ["error", WHOLE_ZOD, ...MODE_COMPARISONS],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
    },
  },
  {
    files: ["test/**/*.ts"],
    extends: [typescript.configs.recommended],
    rules: { "@typescript-eslint/no-explicit-any": "off" },
  },
  { rules: { eqeqeq: "error", "no-nested-ternary": "error" } },
  ...Object.entries(allowedImports).map(([area, allowed]) =>
    importRule(`daemon/${area}/**`, area, allowed),
  ),
  importRule(
    "daemon/collaboration/engine/**",
    "collaboration",
    allowedImports.collaboration,
    NO_MODE,
  ),
  {
    files: ["daemon/collaboration/modes/**", "daemon/present/**"],
    rules: { "no-restricted-syntax": ["error", WHOLE_ZOD] },
  },
  importRule("extension/**", "extension", shared),
  {
    files: ["extension/**"],
    ignores: ["extension/ui/prompts.ts"],
    rules: {
      "no-restricted-properties": [
        "error",
        { property: "showQuickPick", message: "Use showPicker, which survives a loss of focus." },
        { property: "showInputBox", message: "Use showInput, which survives a loss of focus." },
      ],
    },
  },
);
