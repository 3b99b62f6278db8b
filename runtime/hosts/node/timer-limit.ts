/** The longest delay that `setTimeout` takes. With more, Node fires the timer at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1;
