export function quantile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export function median(samples: number[]): number {
  return quantile(samples, 0.5);
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes turns at going first, so that a change in the machine's load falls on all sides alike. */
export async function interleaved(rounds: number, sides: (() => Promise<number>)[]) {
  const samples = new Map(sides.map((side) => [side, [] as number[]]));
  for (let round = 0; round < rounds; round += 1) {
    for (const side of round % 2 === 0 ? sides : sides.toReversed()) {
      samples.get(side)!.push(await side());
    }
  }
  return [...samples.values()];
}

export function count(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

export function ms(value: number): string {
  return `${value < 10 ? value.toFixed(1) : count(value)} ms`;
}

/** The median, and the range of the middle half. */
export function spread(samples: number[]): string {
  if (samples.length === 1) return ms(samples[0]);
  return `${ms(median(samples))} (${count(quantile(samples, 0.25))}–${count(quantile(samples, 0.75))})`;
}

export function ratio(samples: number[], baseline: number[]): string {
  return `${(median(samples) / median(baseline)).toFixed(2)} ×`;
}

export function megabytes(bytes: number): string {
  return `${bytes < 1e7 ? (bytes / 1e6).toFixed(1) : count(bytes / 1e6)} MB`;
}

export function percent(share: number): string {
  return `${(share * 100).toFixed(share < 0.01 ? 2 : 1)}%`;
}
