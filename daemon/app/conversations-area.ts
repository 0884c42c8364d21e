import type { Agents } from "../agents/agents";
import { removeFolder } from "../host/remove-folder";
import { projectRootOf } from "../repository/snapshots/own-change";
import { isPrivateFile } from "../repository/snapshots/private-files";
import { lookAtCheckout } from "../repository/snapshots/thread-change";
import { holdsWork, layOutRef, resolveRef } from "../repository/snapshots/ref-checkout";
import { Conversations } from "../conversations/conversations";
import { systemClock } from "../host/clock";
import type { ThreadTurn } from "../protocol/conversation";
import { conversationMethods } from "../protocol/conversation-api";
import { sessionMethods } from "../protocol/session-api";
import { serve } from "../client/rpc";
import type { Area, Host } from "./area";
import { gitHistory } from "./git-history";

export function createConversationsArea(
  { paths, store, events, config, log }: Host,
  agents: Agents,
): Area & { conversations: Conversations } {
  const conversations = new Conversations({
    store,
    events,
    agents,
    config,
    log,
    clock: systemClock,
    attachmentsDir: paths.attachmentsDir,
    artifactsDir: paths.threadFilesDir,
    checkoutsDir: paths.checkoutsDir,
    checkoutMaker: {
      resolve: resolveRef,
      layOut: (checkout) => layOutRef(paths.stateDir, checkout),
      holdsWork,
      remove: removeFolder,
    },
    changeTracker: {
      rootOf: projectRootOf,
      look: (root, known) => lookAtCheckout(paths.stateDir, root, known),
      isPrivate: (file) => isPrivateFile(paths.stateDir, file),
    },
    history: gitHistory,
    protectedPaths: [paths.stateDir, paths.configFile, paths.envFile],
  });

  /** What a client has been told must still be true after a crash. */
  const onceOnDisk = ({ id }: ThreadTurn) => store.read(() => conversations.turn({ turn: id }));

  return {
    conversations,
    recover: () => conversations.start(),
    serve(connection) {
      serve(connection, conversationMethods, {
        send: (request) => conversations.send(request).then(onceOnDisk),
        async check(request) {
          const settings = conversations.check(request);
          await agents.check(settings.agent);
          return settings;
        },
        steer: (request) => conversations.steer(request).then(onceOnDisk),
        stop: (request) => conversations.stop(request),
        retry: (request) => conversations.retry(request),
        answer: (request) => conversations.answer(request),
        configure: (request) => conversations.configure(request),
        newSession: (request) => conversations.newSession(request),
        remove: (request) => conversations.remove(request),
        list: (request) => store.read(() => conversations.list(request)),
        get: (request) => store.read(() => conversations.get(request)),
        live: (request) => conversations.live(request),
        turn: (request) => store.read(() => conversations.turn(request)),
      });
      const { terminals, ownSessions } = conversations;
      serve(connection, sessionMethods, {
        openTerminal: (request) => terminals.open(request),
        terminalStarted: (request) => terminals.started(request),
        terminalEnded: (request) => terminals.ended(request),
        closeTerminal: (request) => terminals.close(request),
        list: (request) => ownSessions.list(request),
        copy: (request) => ownSessions.copy(request),
        commands: (request) => conversations.commands(request),
      });
    },
    resume: () => conversations.resume(),
    drain: () => conversations.drain(),
    stop: ({ deliberate }) =>
      Promise.all([conversations.close(), deliberate && conversations.hold()]),
  };
}
