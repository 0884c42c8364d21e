import { expect, it } from "vitest";
import { taskSchema } from "../../../daemon/protocol/routine";
import { taskOf } from "../../../extension/routines/task";

const ALONE = { agent: "ant" };
const PAIR = { seats: { initiator: { agent: "ant" }, peer: { agent: "bee" } } };

it.each([
  [ALONE, { kind: "agent", access: "read-only", cwd: "/shop", ref: "v1" }],
  [PAIR, { kind: "collaboration", repository: "/shop", base: "v1" }],
])("puts a routine of %j on a ref", (worker, expected) => {
  const task = taskOf("What is new?", worker, { folder: "/shop", ref: "v1" }, "/shop");
  expect(taskSchema.parse(task)).toMatchObject(expected);
});
