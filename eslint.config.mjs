import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const base = ["protocol", "host", "config"];
const core = [...base, "store", "agents"];

/** What each area may import besides itself. Only daemon/main.ts and daemon/app/ see them all. */
const allowedImports = {
  protocol: [],
  host: ["protocol"],
  config: ["protocol"],
  store: ["protocol", "host"],
  agents: [...base, "store"],
  conversations: core,
  collaboration: core,
  routines: core,
  upkeep: [...core, "conversations"],
  surfaces: [...core, "conversations", "collaboration", "routines", "upkeep"],
  workers: ["protocol"],
};
const areas = [...Object.keys(allowedImports), "app", "extension"];

function importRule(files, area, allowed) {
  const forbidden = areas.filter((other) => other !== area && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(daemon/)?(${forbidden.join("|")})/`,
      message: `${area}/ may import only from: ${[area, ...allowed].join(", ")}.`,
    },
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
    rules: {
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
  importRule("extension/**", "extension", ["protocol"]),
  {
    files: ["extension/**"],
    ignores: ["extension/quick-input.ts"],
    rules: {
      "no-restricted-properties": [
        "error",
        { property: "showQuickPick", message: "Use showPicker, which survives a loss of focus." },
        { property: "showInputBox", message: "Use showInput, which survives a loss of focus." },
      ],
    },
  },
);
