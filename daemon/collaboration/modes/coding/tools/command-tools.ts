import { commandTools } from "../../../engine/tools/command-tools";
import { candidateToTest } from "../consents";
import { workshopOf } from "../workshop";
import { markChanging } from "./code-tool";

export const worktreeCommands = commandTools("worktree", async (command, turn, signal) => {
  const { seat } = turn;
  const workshop = workshopOf(turn.active);
  await markChanging(workshop, seat);
  const tree = (await workshop.workspace()).trees[seat];
  const tester = await workshop.tester();
  return tester
    .runForAgent(tree, command, candidateToTest(workshop.code), signal)
    .finally(() => workshop.announceTreeChange(seat));
});
