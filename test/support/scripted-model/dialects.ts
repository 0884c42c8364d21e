import { anthropicMessages } from "./anthropic-messages";
import { openaiResponses } from "./openai-responses";
import type { Dialect } from "./script";

export const dialects: Dialect[] = [openaiResponses, anthropicMessages];
