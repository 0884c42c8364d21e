import { constants } from "node:fs";

/** Opening a named pipe must not wait for a writer. */
export const READ_WITHOUT_WAITING = constants.O_RDONLY | constants.O_NONBLOCK;

/** macOS has O_NOFOLLOW_ANY, which refuses a link anywhere in the path; Node does not name it. */
export const NO_LINKS = process.platform === "darwin" ? 0x20000000 : constants.O_NOFOLLOW;
