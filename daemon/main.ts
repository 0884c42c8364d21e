import { turnOffOptimizer } from "./host/optimizer";

turnOffOptimizer();

// Loaded this way, the modules come after that and are parsed one by one, which saves 4 MB.
void import("./app/run-daemon");
