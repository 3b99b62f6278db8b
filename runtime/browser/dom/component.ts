import { entryOf } from "../../values/map.ts";
import type { Eventually, Value } from "../../values/value.ts";
import { runHandler } from "../handlers.ts";
import { Lifetime, RENDERING, Run, report } from "../run.ts";
import { afterUpdate, batch, Cell, type Code, Derived, Effect } from "../signals.ts";
import { claimNode, dropUnclaimed, type Marker, readMarkers } from "./claim.ts";
import { type Block, Lazy, Markup, type Place, placeIn } from "./markup.ts";
import { type Slot, slotAt } from "./slot.ts";

/** A compiled component. Its body declares props, states, `let`s and statements on the instance, and gives its markup. */
export interface Definition {
  readonly id: string;
  readonly parameters: readonly string[];
  readonly body: (ctx: Run, self: Instance) => unknown;
  /** Set only for a component that takes `children`, so that other pages need not load `childrenInPage`. */
  readonly findChildren?: (marker: Marker) => Value | undefined;
}

const definitions = /* @__PURE__ */ new Map<string, Definition>();

class ComponentMarkup extends Markup {
  constructor(
    definition: Definition,
    /** In the parameters' order. Undefined for one that takes its default. */
    readonly props: readonly unknown[],
  ) {
    super(definition);
  }

  build(place: Place): Instance {
    const definition = this.origin as Definition;
    const fits = (node: Marker) => node.saved?.[0] === definition.id;
    const marker = place.resuming ? claimNode<Marker>(place, fits as never, true) : undefined;
    return new Instance(definition, this.props, marker ?? { ...place, resuming: false });
  }
}

/**
 * Registers a component. Gives the function that its tag calls, with the context and the call depth before the props.
 */
export function component(
  id: string,
  parameters: string[],
  body: Definition["body"],
  findChildren?: Definition["findChildren"],
) {
  const definition = { id, parameters, body, findChildren };
  definitions.set(id, definition);
  return (_ctx: Run, _depth: number, ...props: unknown[]): Markup => new ComponentMarkup(definition, props);
}

export class Instance extends Lifetime implements Block {
  /** The states that the server rendered with, in the order of their statements. */
  readonly saved: Value[];
  private readonly given: Cell<unknown>[];
  private readonly slot: Slot;

  constructor({ parameters, body }: Definition, props: readonly unknown[], at: Marker | Place) {
    super();
    const marker = at instanceof Comment && at;
    const place = marker
      ? { ...placeIn(marker.parentNode as Node, marker.nextSibling, this, true), limit: marker.end as Node }
      : { ...(at as Place), component: this };
    this.saved = (at as Marker).saved?.[1] ?? [];
    this.given = parameters.map((_, index) => new Cell(props[index]));
    this.slot = slotAt(place, this.setUp(body));
    if (!marker) return;
    dropUnclaimed(place);
    marker.remove();
    marker.end?.remove();
  }

  /** Runs the component's body once, or the part of it after an early `return`. */
  setUp(body: Definition["body"]): unknown {
    try {
      return batch(() => body(RENDERING, this));
    } catch (thrown) {
      report(thrown);
      return null;
    }
  }

  /** `accept` applies the parameter's default and type. */
  prop(index: number, accept: (ctx: Run, given: unknown) => unknown): Derived {
    return this.derive((ctx) => {
      const given = this.given[index].get();
      return accept(ctx, given instanceof Lazy ? given.code(ctx) : given);
    });
  }

  /**
   * Declares a state. `readsPage` means that its initial value calls `js`, which the server cannot do, so it is
   * evaluated again after resuming.
   */
  state(index: number, initial: Code<Eventually<Value>>, readsPage?: boolean): Cell {
    const saved = this.saved[index];
    const cell = new Cell(saved ?? null);
    const initialize = () => {
      const run = new Run(this);
      const value = runHandler(run, initial as never);
      if (value instanceof Promise) value.then((result) => cell.assign(run, result, true));
      else cell.set(value);
    };
    if (saved === undefined) initialize();
    else if (readsPage) afterUpdate(initialize);
    return cell;
  }

  derive(code: Code): Derived {
    const derived = new Derived(code);
    this.add(() => derived.dispose());
    derived.settle();
    return derived;
  }

  statement(code: Code): void {
    const effect = new Effect(code);
    this.add(() => effect.dispose());
    effect.run();
  }

  first(): Node {
    return this.slot.first();
  }

  last(): Node {
    return this.slot.last();
  }

  show({ props }: ComponentMarkup): void {
    this.given.forEach((cell, index) => void cell.set(props[index]));
  }

  dispose(): void {
    this.slot.dispose();
    this.end();
  }
}

/** The components that no other component holds. */
export const outermost = /* @__PURE__ */ new Set<Instance>();

export function resumeOutermost(markers: readonly Marker[]): Instance[] {
  return markers.flatMap((marker) => {
    const [id, , props = {}] = marker.saved ?? [""];
    const definition = definitions.get(id);
    // A component inside another's `children` has been resumed with them, and its marker is gone.
    if (!definition || !marker.parentNode) return [];
    const given = definition.parameters.map(
      (name) => (name === "children" && definition.findChildren?.(marker)) || entryOf(props, name),
    );
    const instance = new Instance(definition, given, marker);
    outermost.add(instance);
    instance.add(() => outermost.delete(instance));
    return instance;
  });
}

/** Resumes every component that the server rendered. A page's script calls this last. */
export function resumePage(): void {
  batch(() => resumeOutermost(readMarkers(document)));
}
