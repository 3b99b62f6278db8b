import { Lifetime } from "../run.ts";
import type { Code } from "../signals.ts";
import type { Definition, Instance } from "./component.ts";
import { type Block, type Lazy, lazy, Markup, type Place } from "./markup.ts";
import { slotAt } from "./slot.ts";

/** The statements after one that may return: they start when it stops returning, and end when it returns again. */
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

/** A body's statement that may return. `statement` gives undefined when it does not. */
export function guard(self: Instance, statement: Code, rest: Definition["body"]): Lazy {
  const remainder = new Remainder(rest, self);
  return lazy((ctx) => {
    const returned = statement(ctx);
    return returned === undefined ? remainder : returned;
  });
}
