/** A tool call that changed nothing. The message tells the model how to recover. */
export class Refusal extends Error {}
