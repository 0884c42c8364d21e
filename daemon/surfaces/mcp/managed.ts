import { MARKER_VARIABLE } from "../../agents/process-ledger";
import { descendsFrom, listProcesses, withVariable } from "../../agents/process-table";
import { lockHolder } from "../../client/daemon-lock";
import type { Paths } from "../../host/paths";

/**
 * Whether an agent that a daemon runs has started this process. Its ancestors are asked too,
 * because some agents pass a server only a few variables.
 */
export async function isBeneathManagedAgent(paths: Paths): Promise<boolean> {
  if (process.env[MARKER_VARIABLE]) return true;
  const rows = await listProcesses();
  const ancestors = rows.filter(({ pid }) => descendsFrom(rows, process.pid, pid));
  const daemon = lockHolder(paths);
  if (ancestors.some(({ pid }) => pid === daemon?.pid)) return true;
  return (await withVariable(ancestors, `${MARKER_VARIABLE}=`)).length > 0;
}
