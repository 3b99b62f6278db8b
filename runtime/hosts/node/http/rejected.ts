/** Why a request cannot be handed to the program. */
export class Rejected {
  constructor(
    readonly status: number,
    readonly reason: string,
  ) {}
}

export const TOO_BUSY = new Rejected(503, "the server is too busy: try again shortly");
