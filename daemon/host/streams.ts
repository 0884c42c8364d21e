/** All of a stream. Undefined if it is longer than the limit, in which case the rest is not read. */
export async function readUpTo(
  maxBytes: number,
  stream: AsyncIterable<Buffer>,
): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
