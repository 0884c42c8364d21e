import { setImmediate as yieldToOthers } from "node:timers/promises";

const SLICE_ITEMS = 1000;

/** Like `map`, for a list as long as a repository's files: other work goes on in between. */
export async function mapInSlices<Item, Result>(
  items: readonly Item[],
  convert: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += SLICE_ITEMS) {
    if (start > 0) await yieldToOthers();
    const slice = items.slice(start, start + SLICE_ITEMS);
    results.push(...slice.map((item, index) => convert(item, start + index)));
  }
  return results;
}
