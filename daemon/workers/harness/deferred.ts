export { type Deferred, deferred } from "../../protocol/deferred";
