import { dirname } from "node:path";

/** The folder that holds dist/. This file is one level below it, as source and in every bundle. */
export const PROGRAM_DIR = dirname(__dirname);
