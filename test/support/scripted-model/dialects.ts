import { anthropicMessages } from "./anthropic-messages";
import { geminiContent } from "./gemini-content";
import { openaiResponses } from "./openai-responses";
import type { Dialect } from "./script";

export const dialects: Dialect[] = [openaiResponses, anthropicMessages, geminiContent];
