import { expect, it } from "vitest";
import { RestartBudget } from "../../daemon/client/restart-budget";

it("refuses a sixth restart within three minutes, and allows one later", () => {
  const budget = new RestartBudget();
  for (const second of [0, 1, 2, 3, 4]) budget.spend(second * 1000);
  expect(() => budget.spend(179_000)).toThrow("restarted 5 times in 3 minutes");
  expect(() => budget.spend(181_000)).not.toThrow();
});
