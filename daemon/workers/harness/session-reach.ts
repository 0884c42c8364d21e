import { homedir } from "node:os";
import { join } from "node:path";
import { agentFolders } from "../../host/agent-folders";
import { credentialPaths } from "../../host/credential-paths";
import { Reach } from "../../host/reach";
import { realPath } from "../../host/locations";
import type { WorkerSettings } from "../../protocol/worker";
import { unsupported } from "./adapter";
import type { SessionRequest } from "./hidden-paths";

/** A model is told of a skill by its path, and then reads it like any file. */
function skillFolders(): string[] {
  const owners = [join(homedir(), ".agents"), ...Object.values(agentFolders())];
  return owners.flatMap((owner) => [join(owner, "skills"), join(owner, "plugins", "cache")]);
}

/** The workspace, and what the user has added to it. */
export function givenPaths({ session, attachments = [] }: SessionRequest): string[] {
  return [session.cwd, ...(session.readable ?? []), ...attachments.map(({ path }) => path)];
}

/** `needed` is what the runtime cannot work without. */
export function reachOf(protectedPaths: string[], request: SessionRequest, needed: string[] = []) {
  const given = [...givenPaths(request), ...skillFolders(), ...needed];
  return new Reach(given, [...protectedPaths, ...credentialPaths()]);
}

/** For a runtime that cannot keep part of its workspace from the model. */
export function refuseFolderAroundSecrets(
  { agent, protectedPaths }: WorkerSettings,
  request: SessionRequest,
  otherFix: string,
): void {
  const { access, cwd } = request.session;
  const [secret] = reachOf(protectedPaths, request).withheldIn(realPath(cwd));
  if (secret === undefined || access === "full") return;
  throw unsupported(
    `${agent} cannot work in ${cwd} and be kept from ${secret}. Choose a narrower folder, or ${otherFix}.`,
  );
}
