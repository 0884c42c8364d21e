import { it } from "vitest";
import { expectApproved } from "./live-bridge";

const GOAL =
  "In under 400 words: when should a small web application use SQLite's WAL mode, and when not? Cite the SQLite documentation.";

it.each([
  ["codex", "claude"],
  ["claude", "codex"],
])("%s as initiator and %s approve a report that verifies", async (initiator, peer) => {
  await expectApproved("--goal", GOAL, "--initiator", initiator, "--peer", peer);
});
