import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { z } from "zod";
import { receiptSchema } from "../../daemon/collaboration/engine/receipt/receipt";
import { configJsonSchema } from "../../daemon/config/json-schema";
import { errorCodeSchema } from "../../daemon/protocol/errors";
import { workerMethods } from "../../daemon/protocol/worker";
import { ROUTES } from "../../daemon/surfaces/api/routes";
import { EXIT } from "../../daemon/surfaces/cli/command";
import { createProgram } from "../../daemon/surfaces/cli/program";
import { keyOf, protocolSchema, workerSchema } from "../protocol/published/json-schemas";
import { testBridge } from "../support/daemon";
import { connectMcp } from "../surfaces/mcp/support";
import type { Surface } from "./breaking-changes";

const WORDING = /description|Descriptions|^title$|^\$schema$|^deprecationMessage$/i;

/** The public surface as this build has it, without its wording. */
export async function currentSurface(): Promise<Surface> {
  const surface: Surface = { names: [], accepts: {}, gives: {}, $defs: {} };
  addCommand(surface, createProgram().program, []);
  await addPrintedJson(surface);
  addApi(surface);
  await addMcp(surface);
  addEditor(surface);
  surface.accepts["config.yaml"] = configJsonSchema;
  const { $defs, ...receipt } = z.toJSONSchema(receiptSchema, { io: "input" });
  surface.gives["receipt.json"] = receipt;
  surface.$defs = { ...$defs, ...surface.$defs };
  surface.names.sort();
  // A field that is itself called "title" or "description" holds a schema, and stays.
  const isWording = (key: string, value: unknown) =>
    WORDING.test(key) && (typeof value === "string" || Array.isArray(value));
  return JSON.parse(
    JSON.stringify(surface, (key, value) => (isWording(key, value) ? undefined : value)),
  );
}

/** As an object whose fields are its options, and its arguments by position. */
function addCommand(surface: Surface, command: Command, parents: string[]): void {
  const words = [...parents, command.name()];
  const schema = { type: "object", properties: {}, required: [] as string[] };
  const add = (name: string, type: string, isRequired: boolean, input: any) => {
    schema.properties[name] = { type, enum: input.argChoices, default: input.defaultValue };
    if (isRequired) schema.required.push(name);
  };
  command.registeredArguments.forEach((argument, index) => {
    add(`argument ${index + 1}`, "string", argument.required, argument);
    if (argument.variadic) add("more arguments", "string", false, argument);
  });
  for (const option of command.options) {
    const type = option.required || option.optional ? "string" : "boolean";
    for (const flag of [option.long, option.short])
      if (flag) add(flag, type, option.mandatory, option);
  }
  for (const name of [command.name(), ...command.aliases()]) {
    surface.accepts[[...parents, name].join(" ")] = schema;
  }
  for (const child of command.commands) addCommand(surface, child, words);
}

/** The fields that commands really print. What is inside them comes from the API's results. */
async function addPrintedJson({ names }: Surface): Promise<void> {
  const bridge = testBridge();
  const note = async (command: string, ...args: string[]) => {
    const { stdout } = await bridge.cli([...command.split(" "), ...args, "--json"]);
    const printed = JSON.parse(stdout);
    names.push(...Object.keys(printed).map((key) => `agent-bridge ${command} --json: ${key}`));
    return printed;
  };
  await note("start");
  const { id, dir } = await note("demo");
  const file = join(bridge.home, "backup.tar.gz");
  await Promise.all([
    ...["collaboration", "messages", "disagreements", "artifact"].map((name) => note(name, id)),
    ...["status", "logs", "collaborations", "threads", "routine list"].map((name) => note(name)),
    note("verify", dir),
    note("backup", file),
  ]);
  await note("stop");
  await note("restore", file);
  names.push(...Object.entries(EXIT).map(([name, code]) => `exit code ${code}: ${name}`));
}

function addApi(surface: Surface): void {
  const toWorker = Object.values(workerMethods).map(({ name }) => keyOf(name, "params"));
  const daemonAsks = ["event.params", ...toWorker];
  for (const [title, { $defs }] of Object.entries({ rpc: protocolSchema, worker: workerSchema })) {
    for (const [key, schema] of Object.entries($defs)) {
      const [, method, part] = /^(.+)\.(params|result)$/.exec(key) ?? [];
      const isGiven = daemonAsks.includes(`${method}.params`) === (part === "params");
      if (part) surface[isGiven ? "gives" : "accepts"][`${title} ${key}`] = schema;
      else surface.$defs[key] = schema;
    }
  }
  surface.names.push(
    ...ROUTES.map(
      ({ verb, path, method, status = 200 }) => `${verb} ${path}: ${method.name}, ${status}`,
    ),
    ...errorCodeSchema.options.map((code) => `error code ${code}`),
  );
}

async function addMcp({ names, accepts, gives }: Surface): Promise<void> {
  const { client, tools } = await connectMcp(testBridge());
  for (const { name, inputSchema, outputSchema } of tools) {
    accepts[`mcp ${name}`] = inputSchema;
    gives[`mcp ${name}`] = outputSchema;
  }
  const { resourceTemplates } = await client.listResourceTemplates();
  names.push(...resourceTemplates.map(({ uriTemplate }) => `mcp resource ${uriTemplate}`));
}

function addEditor({ names, accepts }: Surface): void {
  const { commands, views, configuration } = JSON.parse(
    readFileSync("package.json", "utf8"),
  ).contributes;
  names.push(
    ...commands.map(({ command }) => `editor command ${command}`),
    ...Object.values<any>(views)
      .flat()
      .map(({ id }) => `editor view ${id}`),
  );
  for (const [key, schema] of Object.entries(configuration.properties)) {
    accepts[`editor setting ${key}`] = schema;
  }
}
