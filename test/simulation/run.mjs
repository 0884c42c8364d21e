import { createHash } from "node:crypto";
import { Command, InvalidArgumentError, Option } from "commander";
import { loadSimulation } from "./load.mjs";
import { plantedBugs } from "./planted-bugs.mjs";

const PROGRESS_EVERY = 100;

function positive(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

const command = new Command("npm run simulate --")
  .argument("[seeds]", "how many seeds to run", positive, 10_000)
  .option("--from <seed>", "the first seed", positive, 1)
  .option("--seed <seed>", "run this seed alone, and print all that happens", positive)
  .addOption(
    new Option("--only <scenario>", "skip the seeds of the others").choices([
      "collaboration",
      "conversations",
      "outbox",
    ]),
  )
  .option("--planted", "plant each bug in turn, and fail unless one of the seeds catches it")
  .parse();
const { from, seed: onlySeed, only, planted } = command.opts();
const seeds = Array.from({ length: command.processedArgs[0] }, (_, index) => from + index);

async function replay(seed) {
  const { trace, violation } = await (await loadSimulation()).simulate(seed);
  console.log([...trace, violation ?? "All work settled."].join("\n"));
  return !violation;
}

async function runSeeds() {
  const { simulate, scenarioOf } = await loadSimulation();
  const totals = new Map();
  const digest = createHash("sha256");
  const chosen = seeds.filter((seed) => !only || scenarioOf(seed) === only);
  let failures = 0;
  for (const [index, seed] of chosen.entries()) {
    const { trace, counts, violation } = await simulate(seed);
    digest.update(trace.join("\n"));
    for (const [kind, count] of counts) totals.set(kind, (totals.get(kind) ?? 0) + count);
    if (violation) {
      failures += 1;
      console.log(`Seed ${seed} (${scenarioOf(seed)}) failed: ${violation}`);
      console.log(`  Replay it with: npm run simulate -- --seed ${seed}`);
    }
    if ((index + 1) % PROGRESS_EVERY === 0) console.log(`${index + 1} run, ${failures} failed`);
  }
  for (const [kind, total] of [...totals].sort())
    console.log(`${String(total).padStart(8)} ${kind}`);
  const { user, system } = process.cpuUsage();
  console.log(`Digest of all traces: ${digest.digest("hex").slice(0, 16)}`);
  console.log(
    `${chosen.length} seeds, ${failures} failed, ${Math.round((user + system) / 1e6)} s of CPU.`,
  );
  return failures === 0;
}

/** A seed catches a bug only if it passes without it. */
async function findCatch(bug, sound) {
  const { simulate, scenarioOf } = await loadSimulation(bug);
  for (const seed of seeds.filter((each) => scenarioOf(each) === bug.scenario)) {
    const { violation } = await simulate(seed);
    if (violation && !(await sound.simulate(seed)).violation) return `seed ${seed}: ${violation}`;
  }
}

async function catchPlanted() {
  const sound = await loadSimulation();
  let caught = 0;
  for (const bug of plantedBugs) {
    const found = await findCatch(bug, sound);
    if (found) caught += 1;
    console.log(`${bug.name}\n  ${found ? `caught by ${found}` : "NOT CAUGHT"}`);
  }
  console.log(`${caught} of ${plantedBugs.length} planted bugs were caught.`);
  return caught === plantedBugs.length;
}

const run = planted ? catchPlanted : runSeeds;
process.exitCode = (await (onlySeed ? replay(onlySeed) : run())) ? 0 : 1;
