import { runWorker } from "../harness/run-worker";
import { DemoAdapter } from "./adapter";

runWorker(() => new DemoAdapter());
