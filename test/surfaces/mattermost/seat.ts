import { playCoding } from "../../support/coding-script";
import { playCleanReport } from "../../support/report-script";
import { playReview } from "../../support/review-script";

/** For a scripted worker's `module`: it plays either seat, in any mode. */
export default async function play({ prompt, session }: any, turn: any) {
  // The scope of a run that fixes a review's findings asks for this heading.
  const heading = prompt.includes("Fix the findings") ? "## Summary" : "## Answer";
  const call = async (name: string, args: any) => {
    if (name === "draft_write") args.content = args.content.replace("## Answer", heading);
    return (await turn.callTool(name, args)).text;
  };
  const has = (tool: string) => session.tools.some(({ name }) => name === tool);
  const reviewOrReport = has("finding_add") ? playReview : playCleanReport;
  const script = has("file_edit") ? playCoding : reviewOrReport;
  const text = await script({ prompt, call });
  return { status: "completed", text };
}
