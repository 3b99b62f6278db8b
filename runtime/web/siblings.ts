/** Short messages between the copies that `--instances` runs. */
export class Siblings {
  /** Set by the host when there are other copies. */
  carry: ((channel: string, text: string) => void) | null = null;
  private readonly listeners = new Map<string, (text: string) => void>();

  /** Reaches every copy but this one. */
  send(channel: string, text: string): void {
    this.carry?.(channel, text);
  }

  listen(channel: string, listener: (text: string) => void): void {
    this.listeners.set(channel, listener);
  }

  /** The host calls it with what another copy sent. */
  deliver(channel: string, text: string): void {
    this.listeners.get(channel)?.(text);
  }
}
