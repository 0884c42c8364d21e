import { resolve } from "node:path";
import { format, resolveConfig } from "prettier";
import { expect, it } from "vitest";
import { protocolSchema, workerSchema } from "../protocol/published/json-schemas";
import { chatReference } from "./chat-reference";
import { cliReference } from "./cli-reference";
import { configReference } from "./config-reference";
import { protocolReference, workerReference } from "./protocol-reference";

it.for(
  Object.entries({
    "cli.md": cliReference,
    "chat-commands.md": chatReference,
    "config.md": configReference,
    "protocol.md": protocolReference,
    "worker-contract.md": workerReference,
    "protocol.schema.json": () => JSON.stringify(protocolSchema),
    "worker-contract.schema.json": () => JSON.stringify(workerSchema),
  }),
)("%s says what the program does", async ([name, generate]) => {
  const filepath = `docs/reference/${name}`;
  const text = await format(await generate(), { ...(await resolveConfig(filepath)), filepath });
  const fix = `${filepath} is out of date. Run \`npm run schema\`.`;
  await expect(text).toMatchFileSnapshot(resolve(filepath), fix);
});
