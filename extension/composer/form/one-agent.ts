import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import type { Facts } from "./facts";
import type { Form } from "./form";
import { askAgent, seatKey } from "./pair";
import { askWorkingFolder } from "./place";
import { CHECK_AGAIN, noticeOf } from "./remedies";

/** Without a thread, it starts a new one. */
export interface Question {
  thread?: string;
  agent?: string;
  model?: string;
  cwd?: string;
}

export function askQuestion(form: Form, facts: Facts): Question {
  const threads = facts.threads.map(({ name, title }) => ({ value: name, label: title }));
  if (threads.length > 0) {
    form.begin("Thread");
    const choices = [{ value: "", label: "A new thread" }, ...threads] as const;
    const { value: thread } = form.choice("thread", "Goes to", choices);
    if (thread !== "") return { thread };
  }
  return askOneAgent(form, facts);
}

export function askOneAgent(form: Form, facts: Facts): Question {
  const cwd = askWorkingFolder(form, facts);
  form.begin("Who");
  const agent = askAgent(form, facts, "agent", "Agent");
  if (agent === undefined) return {};
  const details = { placeholder: "Its default", isRemembered: true };
  const model = form.text(seatKey("model", "agent", agent), "Model", details);

  const { error } = facts.ask(conversationMethods.check, { agent, cwd });
  if (error !== undefined) {
    const notice = noticeOf(error, { agent, cwd });
    const isFolders = notice.fixes.some(({ errand }) => errand?.do === "allowFolder");
    form.notices.push(isFolders ? notice : { ...notice, fixes: [...notice.fixes, CHECK_AGAIN] });
  }
  return { agent, model, cwd };
}
