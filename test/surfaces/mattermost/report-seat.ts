import { playCleanReport } from "../../support/report-script";

/** For a scripted worker's `module`: it plays either seat of a report. */
export default async function play({ prompt }: any, turn: any) {
  const call = async (name: string, args: unknown) => (await turn.callTool(name, args)).text;
  return { status: "completed", text: await playCleanReport({ prompt, call }) };
}
