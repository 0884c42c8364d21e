import type { Decision } from "../../../present/yes-or-no";

export const EMOJI: Record<Decision, string> = {
  once: "white_check_mark",
  thread: "repeat",
  no: "x",
};

export const WHICH_REQUEST = "Several requests wait here. React to the one that you mean.";
