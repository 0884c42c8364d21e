import type { Page } from "playwright-core";
import { deferred } from "../../../daemon/host/deferred";

export interface InHostSuite {
  extensionDevelopmentPath: string;
  extensionTestsPath: string;
}

/** The payload and the two hooks are those of VS Code's own browser tests, and no public interface. */
export async function runInHost(page: Page, url: string, suite: InHostSuite) {
  const lines: string[] = [];
  const exit = deferred<number>();
  await page.exposeFunction("codeAutomationLog", (_type: string, args: unknown[]) => {
    lines.push(args.map((arg) => (typeof arg === "string" ? arg : JSON.stringify(arg))).join(" "));
  });
  await page.exposeFunction("codeAutomationExit", exit.resolve);

  const { host } = new URL(url);
  const paths = Object.entries(suite).map(([name, path]) => [
    name,
    `vscode-remote://${host}${path}`,
  ]);
  const payload = JSON.stringify([...paths, ["skipWelcome", "true"]]);
  await page.goto(`${url}&payload=${encodeURIComponent(payload)}`);
  return { exitCode: await exit.promise, log: lines.join("\n") };
}
