import { readEnvFile } from "../../../config/read-env-file";
import { BridgeError } from "../../../protocol/errors";
import type { Environment, Paths } from "../../../protocol/paths";
import { checkedToken } from "./http";

/** Reads the .env each time, so that a replaced token works without a restart. */
export function readToken({ envFile }: Paths, env: Environment): string {
  const token = readEnvFile(envFile).MATTERMOST_TOKEN || env.MATTERMOST_TOKEN;
  if (token) return checkedToken(token, "MATTERMOST_TOKEN");
  throw new BridgeError("bad_config", `There is no token. Put MATTERMOST_TOKEN=… in ${envFile}.`);
}
