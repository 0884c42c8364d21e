import * as z from "zod";

export const documentFormatSchema = z.enum(["pdf", "docx"]);
export type DocumentFormat = z.infer<typeof documentFormatSchema>;

/** What the reader prints. A Word file is one page. */
export const readerAnswerSchema = z.union([
  z.object({ pages: z.array(z.string()) }),
  z.object({ failure: z.enum(["encrypted", "damaged", "too_large"]) }),
]);
export type ReaderAnswer = z.infer<typeof readerAnswerSchema>;
