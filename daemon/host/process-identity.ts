export { isSameProcess, processIdentity } from "../protocol/process-identity";
