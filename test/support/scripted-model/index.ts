export { USAGE_PER_REQUEST } from "./script";
export type { Script, Step } from "./script";
export { type ScriptedModel, startScriptedModel } from "./server";
export { type Call, playCalls, type ScriptedTurn, turns } from "./turns";
