import type { Agents } from "../agents/agents";
import { Conversations } from "../conversations/conversations";
import { systemClock } from "../host/clock";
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
    protectedPaths: [paths.stateDir, paths.configFile, paths.envFile],
  });
  return {
    conversations,
    recover: () => conversations.start(),
    serve: (connection) => serve(connection, conversationMethods, conversations),
    resume: () => conversations.resume(),
    stop: ({ deliberate }) =>
      Promise.all([conversations.close(), deliberate && conversations.hold()]),
  };
}
