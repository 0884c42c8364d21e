import { version } from "../../package.json";

export const VERSION = version;

/** Rises when a client of the last version would misread the daemon. */
export const PROTOCOL_VERSION = 1;
