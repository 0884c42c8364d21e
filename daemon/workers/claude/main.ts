import { runWorker } from "../harness/run-worker";
import { ClaudeAdapter } from "./adapter";

runWorker((settings, children) => new ClaudeAdapter(settings, children));
