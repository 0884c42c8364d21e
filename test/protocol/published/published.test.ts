import { expect, it } from "vitest";
import { createAreas, stopAreas } from "../../../daemon/app/areas";
import { Daemon } from "../../../daemon/app/daemon";
import { methodTables } from "../../../daemon/protocol/methods";
import { testBridge } from "../../support/daemon";
import { hostIn } from "../../support/host";

it("lists exactly the methods that the daemon serves", async () => {
  const host = await hostIn(testBridge());
  const areas = createAreas(host);

  const served: string[] = [];
  const connection: any = {
    onRequest: (name: string) => served.push(name),
    onDispose() {},
  };
  new Daemon(host, areas, "token", () => {})["serve"](connection);
  await stopAreas(areas, { deliberate: false }, host.log);
  await host.store.close();

  const listed = Object.values(methodTables).flatMap((table) => Object.values(table));
  const fix = "Add the table to daemon/protocol/methods.ts, then run `npm run schema`.";
  expect(listed.map(({ name }) => name).sort(), fix).toEqual(served.sort());
});
