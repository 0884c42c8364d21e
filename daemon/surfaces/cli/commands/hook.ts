import { Argument, type Command } from "commander";
import { resolvePaths } from "../../../host/paths";
import { hookStateInWords } from "../../../present/review-wording";
import { HOOK_OPTIONS } from "../../../present/options/table";
import { invalidInput } from "../../../protocol/errors";
import { type Hook, HOOKS, type HooksReport } from "../../../protocol/setup-api";
import { addCommand, EXIT, type JsonOption, outputFor } from "../command";
import { failOnOption } from "../fail-on";
import { ofCommit, ofPush } from "../git-hook";
import { absolutePath, addOptions } from "../options";
import { reviewAndWait } from "../review";
import { readText } from "../text-input";
import { type NewOptions, startRequest } from "./run";

const REPOSITORY = ["--repository <dir>", "the checkout (default: this folder)"] as const;

interface HookOptions extends JsonOption {
  repository?: string;
}

export function addHookCommands(program: Command): void {
  const hook = program
    .command("hook")
    .description("Have each push or commit reviewed before it happens.");

  const install = addCommand(
    hook,
    "install",
    "Review what is pushed or committed, after your other hooks. It changes no tracked file. Repeat it to change the options.",
    ["hook install pre-push", "hook install pre-commit --depth quick --fail-on critical"],
  );
  const typed = typedOptions(addReviewOptions(install));
  install.option(...REPOSITORY).action(async (name: Hook, options: HookOptions) => {
    show(await (await hooksOf(options)).install(name, resolvePaths(), typed), options);
  });

  addCommand(hook, "uninstall", "Remove one review hook, or both.", ["hook uninstall"])
    .addArgument(new Argument("[hook]").choices(HOOKS))
    .option(...REPOSITORY)
    .action(async (name: Hook | undefined, options: HookOptions) => {
      show(await (await hooksOf(options)).uninstall(name ? [name] : HOOKS), options);
    });

  addCommand(hook, "status", "Say which review hooks Git runs here.", ["hook status"])
    .option(...REPOSITORY)
    .action(async (options: HookOptions) => show(await (await hooksOf(options)).status(), options));

  addReviewOptions(
    addCommand(
      hook,
      "run",
      "Run the review from inside a Git hook. Your own hook can call this, passing on Git's arguments and standard input.",
      ['hook run pre-push "$@"'],
    ),
  )
    .argument("[remote]", "the remote's name, which Git passes to pre-push")
    .argument("[address]", "the remote's URL, which Git passes to pre-push")
    .action(runHook);
}

function addReviewOptions(command: Command): Command {
  command.addArgument(new Argument("<hook>").choices(HOOKS));
  return addOptions(command.addOption(failOnOption().default("high")), HOOK_OPTIONS);
}

/** Fills as the command line is parsed, with the options that the command has so far. */
function typedOptions(command: Command): string[] {
  const typed: string[] = [];
  for (const option of command.options.filter(({ required }) => required)) {
    const name = option.name();
    (command as Command & NodeJS.EventEmitter).on(`option:${name}`, (value: string) =>
      typed.push(`--${name}=${value}`),
    );
  }
  return typed;
}

async function hooksOf({ repository = "." }: HookOptions) {
  const { ReviewHooks } = await import("../../../install/hooks/review-hooks");
  return ReviewHooks.open(absolutePath(repository), process.env);
}

function show(report: HooksReport, options: JsonOption): void {
  outputFor(options).report(report, [...report.hooks.map(hookStateInWords), ...report.notes]);
  if (report.hooks.some(({ state }) => state === "bypassed")) process.exitCode = EXIT.failure;
}

async function runHook(hook: Hook, remote: string | undefined, _: unknown, options: NewOptions) {
  const request = startRequest({ ...options, mode: "review" });
  const requests =
    hook === "pre-commit" ? [ofCommit(request)] : ofPush(request, await readText("-"), remote);
  if (!requests) {
    throw invalidInput(
      "Standard input does not list what is pushed, so nothing was reviewed. Pass on what Git gives the hook.",
    );
  }
  const output = outputFor(options);
  await reviewAndWait(requests, options, output);
  if (!process.exitCode) return;
  const command = hook.replace("pre-", "");
  output.warn([`The ${command} was stopped. To skip the hooks once: git ${command} --no-verify`]);
}
