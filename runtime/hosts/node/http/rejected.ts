/** Why a request cannot be handed to the program. */
export class Rejected {
  constructor(
    readonly status: number,
    readonly reason: string,
  ) {}
}
