/** A path such as `/shop/` as the `base` of the settings, which has no slash at its end. Null if it is no such path. */
export const basePath = (text: string): string | null =>
  /^(?:\/(?!\.\.?(?:\/|$))[\w.~%@+-]+)*\/?$/.test(text) ? text.replace(/\/$/, "") : null;
