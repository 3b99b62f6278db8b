import type { Lifetime } from "../run.ts";
import { Part } from "./slot.ts";

/** Makes an attribute take effect. Each kind is a function of its own, so that a page loads only those it has. */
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
    /** Whether the element is the server's, and this is the first value. */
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
