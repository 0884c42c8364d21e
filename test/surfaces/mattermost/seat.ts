import { playCoding } from "../../support/coding-script";
import { playCleanReport } from "../../support/report-script";

/** For a scripted worker's `module`: it plays either seat, of a report or of a coding run. */
export default async function play({ prompt, session }: any, turn: any) {
  const call = async (name: string, args: unknown) => (await turn.callTool(name, args)).text;
  const isCoding = session.tools.some(({ name }) => name === "file_edit");
  const text = await (isCoding ? playCoding : playCleanReport)({ prompt, call });
  return { status: "completed", text };
}
