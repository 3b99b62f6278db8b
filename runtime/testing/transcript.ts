/** What a reader is shown of a run: prints, exchanges and logged errors, in order. */
export class Transcript {
  private openExchanges = 0;
  private quiet = 0;

  constructor(private readonly write: (text: string) => void) {}

  /** What is printed or logged during an exchange stands inside it. */
  print(text: string): void {
    this.write(this.openExchanges > 0 ? indent(text, "  ".repeat(this.openExchanges)) : text);
  }

  /** Writes a heading, and below it whatever happens during the work. */
  async exchange<T>(heading: string, work: () => Promise<T>): Promise<T> {
    if (this.quiet > 0) return work();
    this.print(heading);
    this.openExchanges++;
    try {
      return await work();
    } finally {
      this.openExchanges--;
    }
  }

  /** A step of an exchange: a mark such as `->`, and lines that align after it. */
  step(mark: string, lines: readonly string[]): void {
    if (this.quiet > 0) return;
    const margin = " ".repeat(mark.length + 1);
    this.print(mark + indent(lines.join("\n"), margin).slice(mark.length));
  }

  async quietly<T>(work: () => T | Promise<T>): Promise<T> {
    this.quiet++;
    try {
      return await work();
    } finally {
      this.quiet--;
    }
  }
}

export const indent = (text: string, margin: string): string => text.replace(/^(?=.)/gm, margin);

/** The start of a long text, with a count of the rest. */
export function shortened(text: string, most = 1500): string {
  const characters = [...text];
  return characters.length <= most
    ? text
    : `${characters.slice(0, most).join("")}... (${characters.length - most} more)`;
}
