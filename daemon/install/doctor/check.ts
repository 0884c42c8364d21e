import { messageOf } from "../../host/errors";
import type { Check } from "../../protocol/setup-api";

export type Finding = Omit<Check, "name">;

export const RESTART = "`agent-bridge stop`, then `agent-bridge start`";

export const ok = (detail: string): Finding => ({ status: "ok", detail, fix: null });
export const skipped = (detail: string): Finding => ({ status: "skipped", detail, fix: null });
export const warning = (detail: string, fix: string): Finding => ({
  status: "warning",
  detail,
  fix,
});
export const failed = (detail: string, fix: string): Finding => ({ status: "failed", detail, fix });

/** If `look` throws, its message is the failure, and `fix` the fix. */
export async function check(
  name: string,
  fix: string,
  look: () => Finding | Promise<Finding>,
): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    return { name, ...failed(messageOf(error), fix) };
  }
}
