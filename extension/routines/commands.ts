import { routineMethods } from "../../daemon/protocol/routine-api";
import type { DaemonLink } from "../daemon/link";
import type { Commands } from "../ui/commands";
import { confirm, whileBusy } from "../ui/prompts";
import { onRow } from "../ui/tree";
import type { RoutineNode } from "./view";

export function routineCommands(link: DaemonLink): Commands {
  const onRoutine = (act: (name: string) => unknown) =>
    onRow(({ routine }: RoutineNode) => act(routine.name));
  return {
    runRoutine: onRoutine((name) =>
      whileBusy("routines", () => link.call(routineMethods.run, { name })),
    ),
    pauseRoutine: onRoutine((name) => link.call(routineMethods.pause, { name })),
    resumeRoutine: onRoutine((name) => link.call(routineMethods.resume, { name })),
    removeRoutine: onRoutine(async (name) => {
      const detail = "Its receipts go with it, and a run under way is stopped. Its results stay.";
      if (await confirm(`Remove the routine ${name}?`, detail, "Remove"))
        await link.call(routineMethods.remove, { name });
    }),
  };
}
