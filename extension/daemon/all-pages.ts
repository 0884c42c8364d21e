const PAGE_SIZE = 500;

/** Reads one of the daemon's lists to its end. */
export async function allPages<Page extends { nextCursor: string | null }>(
  read: (page: { limit: number; cursor?: string }) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  let cursor: string | undefined;
  do {
    const page = await read({ limit: PAGE_SIZE, cursor });
    pages.push(page);
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
  return pages;
}
