import { literal } from "./operand.ts";

/** A string being put together. Neighbouring static parts are joined at compile time. */
export class Concatenation {
  private readonly parts: string[] = [];
  private pending = "";

  text(text: string): void {
    this.pending += text;
  }

  /** `js` is an evaluated string or int. */
  hole(js: string): void {
    // The first part is always a string, so that two ints are never added.
    if (this.pending !== "" || this.parts.length === 0) this.parts.push(literal(this.pending));
    this.parts.push(js);
    this.pending = "";
  }

  get js(): string {
    return [...this.parts, ...(this.pending !== "" || this.parts.length === 0 ? [literal(this.pending)] : [])].join(
      "+",
    );
  }
}
