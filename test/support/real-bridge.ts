import { onTestFinished } from "vitest";
import { type BridgeOptions, testBridge } from "./daemon";
import { type RealAgentOptions, setUpRealAgents } from "./real-agents";
import { type Script, startScriptedModel } from "./scripted-model";

/** A daemon in a throwaway home whose agents are the real programs, on the scripted model. */
export async function realBridge(
  script: Script,
  options: BridgeOptions & Pick<RealAgentOptions, "codexModel" | "retries"> = {},
) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  const bridge = testBridge(options);
  const { env } = setUpRealAgents({ ...options, home: bridge.home, modelUrl: model.url });
  Object.assign(bridge.env, env, { PATH: bridge.env.PATH });
  return { bridge, model };
}
