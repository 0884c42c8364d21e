import { expect, test } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { BridgeError, option, wording } from "../../../daemon/protocol/errors";
import { messageWithFlags, RUN_OPTIONS } from "../../../daemon/surfaces/options/table";

test("an option in an error becomes its flag, and text that only looks like one stays", () => {
  const file = 'the option "base"';
  const error = new BridgeError(
    "invalid_input",
    wording`${file} is bad: add ${option("peer.agent", "pi")} or ${option("allowUnapproved")}.`,
  );
  expect(error.message).toContain('the option "peer.agent" set to "pi"');
  expect(messageWithFlags(error)).toBe('the option "base" is bad: add --peer pi or --unapproved.');
});

test.each(RUN_OPTIONS)("--$flag sets a parameter that the daemon takes", ({ param }) => {
  expect(collaborationMethods.start.params.shape).toHaveProperty(param.split(".")[0]);
});
