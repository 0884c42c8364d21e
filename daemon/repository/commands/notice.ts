export type NoticeKind =
  "tests_removed" | "tests_skipped" | "runner_config" | "test_script" | "dependencies";

export interface Notice {
  kind: NoticeKind;
  path: string;
  /** One sentence for a reviewer or the user. It quotes the repository, so it is data. */
  detail: string;
  /** Changes exactly when what the notice is about does. */
  fingerprint: string;
}

/** A notice before it has a path and a fingerprint of its content. */
export type Finding = [kind: NoticeKind, detail: string, content: unknown];
