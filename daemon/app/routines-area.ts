import type { Agents } from "../agents/agents";
import type { Conversations } from "../conversations/conversations";
import { systemClock as clock } from "../host/clock";
import { routineMethods } from "../protocol/routine-api";
import { serve } from "../client/rpc";
import { UserRepository } from "../repository/git/user-repository";
import { forkPoint } from "../repository/snapshots/trunk";
import { agentRunner } from "../routines/agent-runner";
import { collaborationRunner, type Pairs } from "../routines/collaboration-runner";
import type { OpenHistory } from "../routines/review-mark";
import { Routines } from "../routines/routines";
import { routineCommand } from "../surfaces/mattermost/routines/command";
import { JoinedThreads } from "../surfaces/mattermost/threads";
import type { Area, Host } from "./area";
import type { MattermostArea } from "./mattermost-area";

interface Parts {
  agents: Agents;
  threads: Conversations;
  pairs: Pairs;
  mattermost: MattermostArea;
}

const openHistory: OpenHistory = async (repository) => {
  const user = await UserRepository.open(repository);
  const { git } = user;
  return {
    resolve: (ref) => git.resolveCommit(ref),
    forkPoint: (head) => forkPoint(user, head),
    mergeBase: (one, other) => git.ask(["merge-base", one, other]),
    lastBefore: (head, epochMs) =>
      git.ask([
        "rev-list",
        "-1",
        "--first-parent",
        `--before=${new Date(epochMs).toISOString()}`,
        head,
      ]),
    first: (head) => git.ask(["rev-list", "--first-parent", "--max-parents=0", head]),
  };
};

export function createRoutinesArea(
  { store, events, log, config, paths }: Host,
  { agents, threads, pairs, mattermost }: Parts,
): Area {
  const runners = {
    agent: agentRunner(threads, agents),
    collaboration: collaborationRunner(pairs, agents, openHistory),
  };
  const routines = new Routines({
    store,
    events,
    log,
    clock,
    runners,
    courier: mattermost.courier,
  });
  mattermost.outbox.observe((key, outcome) =>
    routines.delivered(key, { postId: null, ...outcome }),
  );
  const joined = new JoinedThreads(store);
  const conversationIn = (rootId: string) => threads.find(joined.conversationOf(rootId));
  mattermost.commands.push(
    routineCommand({ routines: routines.handlers, agents, clock, config, paths, conversationIn }),
  );
  mattermost.reporters.push((collaboration) => routines.reportsOn(collaboration));
  events.listen((event) => routines.notice(event));
  return {
    async recover() {
      // A crash can come between a report's delivery and the start of following.
      for (const receipt of routines.reportedCollaborations())
        await mattermost.followReport(receipt);
      await routines.start();
    },
    serve: (connection) => serve(connection, routineMethods, routines.handlers),
    resume: () => routines.release(),
    stop: (reason) => routines.stop(reason),
  };
}
