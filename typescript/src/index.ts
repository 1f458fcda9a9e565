export { Client } from "./client.js";
export { NotConnectedError, ProblemError, RecallqError, WaitTimeoutError } from "./errors.js";
export type * from "./types.js";
