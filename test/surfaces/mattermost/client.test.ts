import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { systemClock } from "../../../daemon/host/clock";
import { Client } from "../../../daemon/surfaces/mattermost/server/client";
import { clientChecks } from "../../support/mattermost/client-checks";
import { StandIn } from "../../support/mattermost/server";

let server: StandIn;
beforeAll(async () => void (server = await StandIn.start()));
afterAll(() => server.close());

const clientOf = ({ token }: { token: string }) =>
  new Client(systemClock, () => ({ url: server.url, token }));

describe("the checks that also run against a real server", () => {
  clientChecks(() => ({ url: server.url, token: server.bot.token, channel: "town-square" }));
});

test("posts that share a millisecond across the end of a page are all read", async () => {
  const channel = server.addChannel("busy", [server.bot, server.ada]);
  const made = Array.from({ length: 450 }, (_, index) =>
    server.post(server.ada, channel, "x", { create_at: 1000 + Math.floor(index / 7) }),
  );
  const read: string[] = [];
  for await (const { id } of clientOf(server.bot).channelPosts(channel.id, 0)) read.push(id);
  expect(read.sort()).toEqual(made.map(({ id }) => id).sort());
});

test("a bot that is in no channel gets an empty list", async () => {
  expect(await clientOf(server.addUser("lonely", { is_bot: true })).channels()).toEqual([]);
});

test("after a 429 nothing is sent until Retry-After has passed", async () => {
  const times: number[] = [];
  server.fault = () => times.push(performance.now()) === 1 && 429;
  expect(await clientOf(server.bot).me()).toMatchObject({ username: "bridge" });
  server.fault = () => undefined;
  expect(times[1] - times[0]).toBeGreaterThan(950);
});
