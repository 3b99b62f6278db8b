import { defineError } from "../../syntax/diagnostic.ts";

export const conditionNumber = defineError("condition_number", (what: string) => ({
  message: `${what} is a number, and every number is true, even 0`,
  hint: "compare it, as in `count > 0` or `count != 0`",
}));
