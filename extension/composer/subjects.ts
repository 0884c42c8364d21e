// What a composer is for. Each subject has a draft of its own, so one task never displaces another.
import { type Kind, ONE_AGENT, REVIEW } from "./form/kinds";

export type Subject =
  | "collaboration"
  | "review"
  | "question"
  | "routine"
  | `followUp/${string}`
  | `editRoutine/${string}`;

export interface Purpose {
  title: string;
  /** Each subject keeps its own kind. */
  kindKey: string;
  usualKind?: Kind;
  remembersKind?: boolean;
  isRoutine?: boolean;
  /** The run that it follows up. */
  earlier?: string;
  /** The routine that it edits. */
  edited?: string;
}

export function purposeOf(subject: Subject): Purpose {
  const [name = "", target] = subject.split("/");
  const purposes: Record<string, Omit<Purpose, "kindKey">> = {
    review: { title: "Review My Changes", usualKind: REVIEW },
    question: { title: "Ask Agent", usualKind: ONE_AGENT },
    routine: { title: "New Routine", usualKind: ONE_AGENT, remembersKind: true, isRoutine: true },
    followUp: { title: "Follow Up", earlier: target },
    editRoutine: { title: "Edit Routine", isRoutine: true, edited: target },
  };
  const purpose = purposes[name] ?? { title: "New Collaboration", remembersKind: true };
  return { ...purpose, kindKey: `kind/${name}` };
}
