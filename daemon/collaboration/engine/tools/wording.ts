import { excerpt } from "../../../present/plain-text";

const SUBJECT_CHARS = 160;

/** The verb for a call, and the argument that says what it is about. */
const DOINGS: Partial<Record<string, [verb: string, argument?: string]>> = {
  file_list: ["Listing files", "glob"],
  file_search: ["Searching for", "pattern"],
  file_read: ["Reading", "path"],
  file_write: ["Writing", "path"],
  file_edit: ["Editing", "path"],
  file_move: ["Moving", "from"],
  file_delete: ["Deleting", "path"],
  source_read: ["Reading the source", "name"],
  diff_read: ["Reading the change"],
  command_run: ["Running", "command"],
  command_wait: ["Waiting for its command"],
  draft_read: ["Reading the draft"],
  draft_write: ["Writing the draft"],
  draft_patch: ["Editing the draft"],
  draft_submit: ["Handing in its work"],
  analysis_submit: ["Handing in its analysis"],
  review_submit: ["Giving its verdict"],
  evidence_add: ["Adding evidence from", "source"],
  finding_add: ["Adding a finding"],
  peer_send: ["Writing to the other agent"],
  ask_user: ["Asking you"],
};

/** Such as "Editing src/cart.ts". The arguments have not been checked yet. */
export function toolCallInWords(name: string, args: unknown): string {
  const [verb, argument = ""] = (Object.hasOwn(DOINGS, name) && DOINGS[name]) || [`Using ${name}`];
  const subject = (args as Partial<Record<string, unknown>> | null | undefined)?.[argument];
  const call = typeof subject === "string" ? `${verb} ${subject.slice(0, 1000)}` : verb;
  return excerpt(call, SUBJECT_CHARS);
}
