import type { Typed, Way } from "../pages/messages";

/**
 * What Enter would do. A text keeps the way that it was begun for, whatever arrives meanwhile.
 * If that way has gone, there is none until the user chooses.
 */
export function wayOf({ draft, way }: Typed, ways: Way[]): Way | undefined {
  const chosen = ways.find(({ id }) => id === way);
  return chosen ?? (draft === "" ? ways[0] : undefined);
}

export function afterTyping(before: Typed, draft: string, ways: Way[]): Typed {
  if (draft === "") return { draft, way: undefined };
  return { draft, way: wayOf(before, ways)?.id ?? before.way };
}
