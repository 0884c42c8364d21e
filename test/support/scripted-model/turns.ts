import { dialects } from "./dialects";
import type { ModelRequest, Reply, Script, Step } from "./script";
import { newCallId, toSteps } from "./server";

export interface ScriptedTurn extends ModelRequest {
  /** Calls a tool by its bare name and resolves to the text that the model was given back. */
  call(name: string, args?: unknown): Promise<string>;
  search(query: string): Promise<void>;
  fetch(url: string): Promise<void>;
  /** Goes out ahead of the next call, or of the answer. */
  say(reply: Reply): void;
}

export type Call = [name: string, args: unknown];

interface Exchange {
  resolve(steps: Step[]): void;
  reject(error: unknown): void;
}

/**
 * Lets a whole turn be one function, which returns the final answer. Await each call before the
 * next. A turn that the agent abandons is never resumed; a new prompt starts the function anew.
 */
export function turns(play: (turn: ScriptedTurn) => Reply | Promise<Reply>): Script {
  const awaited = new Map<string, (result: string, next: Exchange) => void>();

  function start(request: ModelRequest, first: Exchange): void {
    const { hostsWebTools } = dialects.find((dialect) => dialect.name === request.dialect)!;
    const unsent: Step[] = [];
    let exchange = first;

    function roundTrip(step: Step): Promise<string> {
      const id = newCallId();
      exchange.resolve([...unsent.splice(0), { ...step, id } as Step]);
      return new Promise((resolve) => {
        awaited.set(id, (result, next) => {
          exchange = next;
          resolve(result);
        });
      });
    }

    async function research(step: Step): Promise<void> {
      if (hostsWebTools) unsent.push(step);
      else await roundTrip(step);
    }

    const turn: ScriptedTurn = {
      ...request,
      call: (name, args) => roundTrip({ call: name, args }),
      search: (search) => research({ search }),
      fetch: (fetch) => research({ fetch }),
      say: (reply) => void unsent.push(...toSteps(reply)),
    };
    (async () => play(turn))().then(
      (answer) => exchange.resolve([...unsent, ...toSteps(answer)]),
      (error) => exchange.reject(error),
    );
  }

  return (request) =>
    new Promise<Step[]>((resolve, reject) => {
      const answered = request.calls.find((call) => awaited.has(call.id));
      if (!answered) return start(request, { resolve, reject });
      awaited.get(answered.id)!(answered.result, { resolve, reject });
      awaited.delete(answered.id);
    });
}

/** Has the model make these calls in each turn. The list grows with what it is told. */
export function playCalls(model: { script: Script }, calls: Call[], answer = "Done."): string[] {
  const results: string[] = [];
  model.script = turns(async ({ call }) => {
    for (const [name, args] of calls) results.push(await call(name, args));
    return answer;
  });
  return results;
}
