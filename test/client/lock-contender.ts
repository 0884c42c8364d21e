// Tries for the lock of each state folder that it is sent, and says whether it got it.
import { acquireLock } from "../../daemon/client/daemon-lock";
import { resolvePaths } from "../../daemon/host/paths";

process.on("message", (stateDir: string) => {
  process.send!(acquireLock(resolvePaths({ AGENT_BRIDGE_STATE: stateDir })).acquired);
});
