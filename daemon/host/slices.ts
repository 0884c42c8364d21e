import { setImmediate as yieldToOthers } from "node:timers/promises";

/** Like `map`, for a list as long as a repository's files: other work goes on in between. */
export async function mapInSlices<Item, Result>(
  items: readonly Item[],
  convert: (item: Item, index: number) => Result,
  sliceItems = 1000,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += sliceItems) {
    if (start > 0) await yieldToOthers();
    const slice = items.slice(start, start + sliceItems);
    results.push(...slice.map((item, index) => convert(item, start + index)));
  }
  return results;
}
