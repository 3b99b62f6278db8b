import type { Lifetime } from "../run.ts";
import { Part } from "./slot.ts";

/**
 * Applies a value to an attribute. Each kind of attribute has its own binder, so that a page loads only those that it
 * uses.
 */
export type Binder = (part: AttributePart, value: never) => void;

export class AttributePart<Target extends Element = HTMLElement> extends Part {
  /** What the binder kept from its last call; undefined in the first. */
  memory: unknown;
  cleanup: (() => void) | undefined;

  constructor(
    private readonly binder: Binder,
    readonly element: Target,
    readonly name: string,
    readonly component: Lifetime,
    /** True while the first value is applied to an element that the server rendered. */
    public resuming: boolean,
  ) {
    super();
  }

  protected override apply(value: unknown): void {
    this.binder(this as never, value as never);
    this.resuming = false;
  }

  override dispose(): void {
    super.dispose();
    this.cleanup?.();
  }
}
