import { expect, test } from "vitest";
import * as z from "zod";
import { messageOf } from "../../../daemon/host/errors";
import { asFlag, asLabel, meaningOf } from "../../../daemon/present/options/naming";
import { START_OPTIONS } from "../../../daemon/present/options/table";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { BridgeError, option, wording } from "../../../daemon/protocol/errors";
import { controlTools } from "../../../daemon/surfaces/mcp/tools/control-tools";

test("an option in an error becomes its flag or its label, and text that only looks like one stays", () => {
  const file = 'the option "base"';
  const error = new BridgeError(
    "invalid_input",
    wording`${file} is bad: add ${option("peer.agent", "pi")} or ${option("allowUnapproved")}.`,
  );
  expect(error.message).toContain('the option "peer.agent" set to "pi"');
  expect(messageOf(error, asFlag)).toBe('the option "base" is bad: add --peer pi or --unapproved.');
  expect(messageOf(error, asLabel)).toBe(
    'the option "base" is bad: add "Peer" set to pi or "Unapproved".',
  );
});

test.each(START_OPTIONS)("--$flag sets a parameter that the daemon takes", ({ param }) => {
  expect(collaborationMethods.start.params.shape).toHaveProperty(param.split(".")[0]);
});

test.each(START_OPTIONS)("MCP describes $param with the words of its row", ({ param }) => {
  const { input } = controlTools.find(({ name }) => name === "collaboration_start")!;
  const path = param.split(".").flatMap((name) => ["properties", name]);
  expect(z.toJSONSchema(input, { io: "input" })).toHaveProperty(
    [...path, "description"],
    expect.stringContaining(meaningOf(param)),
  );
});

test("a meaning tells of both values of a switch, and names another option as its surface does", () => {
  expect(meaningOf("uncommitted", asLabel)).toBe(
    'Review only uncommitted changes; with "Base", review them as well as the commits. If false, review only what is committed.',
  );
});
