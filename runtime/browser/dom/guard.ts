import { Lifetime, type Run } from "../run.ts";
import type { Code, Derived } from "../signals.ts";
import type { Definition, Instance } from "./component.ts";
import { type Block, type Lazy, lazy, Markup, type Place } from "./markup.ts";
import { slotAt } from "./slot.ts";

/**
 * The statements of a component after an early `return`. They are set up when that `return` stops being taken, and
 * disposed of when it is taken again.
 */
class Remainder extends Markup {
  constructor(
    body: Definition["body"],
    private readonly self: Instance,
  ) {
    super(body);
  }

  build(place: Place): Block {
    const life = new Lifetime();
    const scope: Instance = Object.create(this.self, { add: { value: life.add.bind(life) } });
    if (!place.resuming) Object.defineProperty(scope, "saved", { value: [] });
    const slot = slotAt(place, scope.setUp(this.origin as Definition["body"]));
    return {
      first: () => slot.first(),
      last: () => slot.last(),
      show() {},
      dispose() {
        slot.dispose();
        life.end();
      },
    };
  }
}

/** The result of a statement that did not take its early `return`. For a `let`, it holds the values that were bound. */
class Passed {
  constructor(readonly values?: unknown[]) {}
}

export const passed = (values?: unknown[]): Passed => new Passed(values);

/**
 * Runs a statement such as `if !user { return <SignIn/> }`. It shows what that returns, or else runs `rest`, the
 * statements after it.
 */
export function guard(
  self: Instance,
  statement: Code,
  rest: (ctx: Run, self: Instance, bound: Derived) => unknown,
): Lazy {
  const outcome = self.derive(statement);
  const bound = self.derive(() => (outcome.get() as Passed | null)?.values);
  const remainder = new Remainder((ctx, scope) => rest(ctx, scope, bound), self);
  return lazy(() => (outcome.get() instanceof Passed ? remainder : outcome.get()));
}
