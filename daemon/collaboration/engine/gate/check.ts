import type { GateCheck } from "../../../protocol/collaboration";

export type Todo = GateCheck["todos"][number];

/** A check passes exactly when it leaves nobody anything to do. */
export function check(name: string, title: string, todos: Todo[]): GateCheck {
  return { name, title, passed: todos.length === 0, todos };
}
