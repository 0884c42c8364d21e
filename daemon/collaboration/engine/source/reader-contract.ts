import * as z from "zod";

export const documentFormatSchema = z.enum(["pdf", "docx"]);
export type DocumentFormat = z.infer<typeof documentFormatSchema>;

/** A Word file is one page. */
const pagesSchema = z.object({ pages: z.array(z.string()), lacksEquations: z.boolean() });
export type Pages = z.infer<typeof pagesSchema>;

/** What the reader prints. */
export const readerAnswerSchema = z.union([
  pagesSchema,
  z.object({ failure: z.enum(["encrypted", "damaged", "too_large"]) }),
]);
export type ReaderAnswer = z.infer<typeof readerAnswerSchema>;
