import { runWorker } from "../harness/run-worker";
import { PiAdapter } from "./adapter";

runWorker((settings, children) => new PiAdapter(settings, children));
