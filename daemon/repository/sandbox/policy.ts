/** What the user has granted one repository: a `repositories` section of the config fits. */
export interface Grants {
  /** `NAME` passes on the daemon's variable; `NAME=value` sets it. */
  env?: string[];
  read_only?: string[];
  allow_ports?: number[];
  sandbox?: "auto" | "none";
}

/** What one command may touch. It gets nothing else. */
export interface Policy {
  /** The tree that it works on. */
  root: string;
  /** For a backend that can: where the command sees `root`, and other folders, in their stead. */
  seenAt?: string;
  moved?: { from: string; to: string }[];
  readable: string[];
  /** Files inside `readable` that may hold a credential. */
  hidden: string[];
  writable: string[];
  network: boolean;
  ports: number[];
  /** A folder on the host, removed afterwards. Its `home` is the home folder. */
  scratch: string;
}

export interface Launch {
  argv: string[];
  env: Record<string, string>;
  /** Frees what the launch needed on the host. */
  close?(): void;
}

export interface Backend {
  name: "bubblewrap" | "seatbelt" | "none";
  /** How to get it working, if the probe fails. */
  fix: string;
  /** Readable by every command, besides toolchains. */
  systemPaths(): string[];
  launch(argv: string[], policy: Policy): Launch | Promise<Launch>;
}
