import { existsSync } from "node:fs";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { routineMethods } from "../../daemon/protocol/routine-api";
import type { Caller } from "../daemon/link";
import { workspaceFolders } from "../ui/workspace";
import { folderOf } from "./form/edited-routine";
import type { Surroundings } from "./form/facts";
import { repositoriesOf } from "./repositories";
import type { Purpose } from "./subjects";

const RECENT_THREADS = 20;

/** `chosen` is the draft's repository, which may be one that only Source Control had found. */
export async function readSurroundings(
  daemon: Caller,
  purpose: Purpose,
  chosen?: string,
): Promise<Surroundings> {
  const { earlier: id, edited: name } = purpose;
  const [{ agents }, { mattermost }, { threads }, { routines }, earlier, edited] =
    await Promise.all([
      daemon.call(agentMethods.list, {}),
      daemon.call(daemonMethods.status, {}),
      daemon.call(conversationMethods.list, { limit: RECENT_THREADS }),
      daemon.call(routineMethods.list, {}),
      id === undefined ? undefined : daemon.call(collaborationMethods.get, { id }),
      name === undefined ? undefined : daemon.call(routineMethods.get, { name }),
    ]);
  const folders = workspaceFolders();
  // A routine may work on a folder that this window does not have.
  const others = [edited && folderOf(edited.task), chosen].filter((each) => each !== undefined);
  return {
    agents: agents.map((agent) => agent.name),
    repositories: repositoriesOf([...folders, ...others.filter(existsSync)]),
    threads: threads.map((each) => ({
      name: each.name,
      title: `${each.agent}: ${each.title ?? each.name}`,
    })),
    routineNames: routines.map((routine) => routine.name),
    hasChat: mattermost !== null,
    workspace: folders[0],
    searchPath: process.env.PATH,
    timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    earlier,
    edited,
  };
}
