// A refusal names a parameter as the API does. The command line and chat turn that into a flag.

const MENTION = /the option "([\w.]+)"(?: set to "([^"]*)")?/g;

/** Where the flag is not simply the parameter's name. */
const FLAGS = new Map(
  Object.entries({
    allowUnapproved: "unapproved",
    findings: "finding",
    "initiator.agent": "initiator",
    olderThanMs: "older-than",
    "peer.agent": "peer",
    setupCommand: "setup-command",
    testCommand: "test-command",
  }),
);

export function option(name: string, value?: string): string {
  return value === undefined ? `the option "${name}"` : `the option "${name}" set to "${value}"`;
}

export function withFlags(message: string): string {
  return message.replace(MENTION, (_mention, name: string, value: string | undefined) => {
    const flag = `--${FLAGS.get(name) ?? name}`;
    return value === undefined ? flag : `${flag} ${value}`;
  });
}
