import { runWorker } from "../harness/run-worker";
import { AcpAdapter } from "./adapter";

runWorker((settings, children) => new AcpAdapter(settings, children));
