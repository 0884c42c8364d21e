import type { Modes } from "../engine/mode";
import { type Verification, verifyReceipt, type Whereabouts } from "../engine/receipt/verify";
import { coding } from "./coding/mode";
import { report } from "./report/mode";
import { review } from "./review/mode";

export const MODES: Modes = { report, collaborative_coding: coding, review };

export function verifyFolder(dir: string, where: Whereabouts): Promise<Verification> {
  return verifyReceipt(MODES, dir, where);
}
