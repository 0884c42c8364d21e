import { useLayoutEffect, useState } from "preact/hooks";
import type { Place } from "../pages/messages";
import { keep, kept } from "./editor";

const NEAR_END_PX = 48;

/**
 * Keeps the reader's place, by card and not by distance, since cards come and the width changes.
 * A reader who has not scrolled away follows a page that grows, and otherwise sees its start.
 */
class PlaceKeeper {
  readonly ref: { current: HTMLElement | null } = { current: null };
  private grows = false;
  /** Where it last was, to tell this code's scrolling from the reader's. */
  private top: number | undefined;

  readonly onScroll = (): void => {
    const feed = this.ref.current;
    if (!feed || this.top === undefined || feed.scrollTop === this.top) return;
    // The first step upwards leaves the end, or new text would pull the reader back.
    const slack = feed.scrollTop > this.top ? NEAR_END_PX : 1;
    const isAtHome = this.grows ? distanceToEnd(feed) <= slack : feed.scrollTop === 0;
    this.top = feed.scrollTop;
    keep({ place: isAtHome ? undefined : placeIn(feed) });
  };

  settle(grows = this.grows): void {
    const feed = this.ref.current;
    if (!feed) return;
    const { place } = kept();
    const card = place && cardsIn(feed).find(({ dataset }) => dataset.key === place.key);
    const toHome = grows ? distanceToEnd(feed) : -feed.scrollTop;
    // If the reader's card has gone, the page stays where it is.
    const otherwise = !place || this.top === undefined ? toHome : 0;
    const distance = card ? offsetOf(card, feed) - place.offset : otherwise;
    // Even a move by nothing would stop a smooth scroll.
    if (Math.abs(distance) >= 1) feed.scrollTop += distance;
    if (place && grows && distanceToEnd(feed) <= 1) keep({ place: undefined });
    this.grows = grows;
    this.top = feed.scrollTop;
  }
}

export function usePlace(grows: boolean): Pick<PlaceKeeper, "ref" | "onScroll"> {
  const [keeper] = useState(() => new PlaceKeeper());
  // The browser reports a scroll only with its next frame, and this drawing may come first.
  keeper.onScroll();
  useLayoutEffect(() => keeper.settle(grows));
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => keeper.settle());
    if (keeper.ref.current) observer.observe(keeper.ref.current);
    return () => observer.disconnect();
  }, [keeper]);
  return keeper;
}

function distanceToEnd(feed: HTMLElement): number {
  return feed.scrollHeight - feed.scrollTop - feed.clientHeight;
}

function placeIn(feed: HTMLElement): Place | undefined {
  const card = cardsIn(feed).find((each) => offsetOf(each, feed) + each.offsetHeight > 0);
  return card && { key: card.dataset.key ?? "", offset: offsetOf(card, feed) };
}

function cardsIn(feed: HTMLElement): HTMLElement[] {
  return Array.from(feed.querySelectorAll<HTMLElement>("article"));
}

function offsetOf(card: HTMLElement, feed: HTMLElement): number {
  return card.getBoundingClientRect().top - feed.getBoundingClientRect().top;
}
