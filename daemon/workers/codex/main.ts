import { runWorker } from "../harness/run-worker";
import { CodexAdapter } from "./adapter";

runWorker((settings, children) => new CodexAdapter(settings, children));
