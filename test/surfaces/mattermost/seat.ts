import { playCoding } from "../../support/coding-script";
import { playCleanReport } from "../../support/report-script";
import { playReview } from "../../support/review-script";

/** For a scripted worker's `module`: it plays either seat, in any mode. */
export default async function play({ prompt, session }: any, turn: any) {
  const call = async (name: string, args: any) => (await turn.callTool(name, args)).text;
  const has = (tool: string) => session.tools.some(({ name }) => name === tool);
  const reviewOrReport = has("finding_add") ? playReview : playCleanReport;
  const script = has("file_edit") ? playCoding : reviewOrReport;
  const text = await script({ prompt, call });
  return { status: "completed", text };
}
