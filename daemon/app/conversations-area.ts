import type { Agents } from "../agents/agents";
import { removeFolder } from "../collaboration/coding/files/remove";
import { holdsWork, layOutRef, resolveRef } from "../collaboration/snapshot/ref-checkout";
import { Conversations } from "../conversations/conversations";
import { systemClock } from "../host/clock";
import type { ThreadTurn } from "../protocol/conversation";
import { conversationMethods } from "../protocol/conversation-api";
import { serve } from "../protocol/rpc";
import type { Area, Host } from "./area";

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
    checkoutMaker: { resolve: resolveRef, layOut: layOutRef, holdsWork, remove: removeFolder },
    protectedPaths: [paths.stateDir, paths.configFile, paths.envFile],
  });

  /** What a client has been told must still be true after a crash. */
  const onceOnDisk = ({ id }: ThreadTurn) =>
    store.readSaved(() => conversations.turn({ turn: id }));

  return {
    conversations,
    recover: () => conversations.start(),
    serve: (connection) =>
      serve(connection, conversationMethods, {
        send: (request) => conversations.send(request).then(onceOnDisk),
        steer: (request) => conversations.steer(request).then(onceOnDisk),
        stop: (request) => conversations.stop(request),
        retry: (request) => conversations.retry(request),
        answer: (request) => conversations.answer(request),
        configure: (request) => conversations.configure(request),
        newSession: (request) => conversations.newSession(request),
        remove: (request) => conversations.remove(request),
        list: (request) => store.readSaved(() => conversations.list(request)),
        get: (request) => store.readSaved(() => conversations.get(request)),
        live: (request) => conversations.live(request),
        turn: (request) => store.readSaved(() => conversations.turn(request)),
      }),
    resume: () => conversations.resume(),
    drain: () => conversations.drain(),
    stop: ({ deliberate }) =>
      Promise.all([conversations.close(), deliberate && conversations.hold()]),
  };
}
