// What a box for text and attachments and its host tell each other. Both sides compile this.

export interface Chip {
  id: string;
  name: string;
  /** Its whole path, or the start of a selection. */
  detail: string;
  isImage: boolean;
}

export interface FileMatch {
  /** From its workspace folder. */
  path: string;
  uri: string;
}

export type FromBox =
  | { type: "box/ready" }
  | { type: "box/browse" }
  | { type: "box/attachUris"; uris: string[] }
  | { type: "box/attachBytes"; name: string; bytes: ArrayBuffer }
  | { type: "box/remove" | "box/open" | "box/preview"; id: string }
  | { type: "box/find"; query: string };

export type ToBox =
  | { type: "box/chips"; chips: Chip[] }
  | { type: "box/found"; query: string; files: FileMatch[] }
  | { type: "box/preview"; id: string; bytes: ArrayBuffer }
  | { type: "box/refused"; text: string };

/** Of what is pasted or dropped, which has to pass through the editor's memory. */
export const MAX_PASTED_MB = 100;
