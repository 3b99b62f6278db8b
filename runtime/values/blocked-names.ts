const BLOCKED =
  /(^|\.)(eval|Function|setTimeout|setInterval|insertAdjacentHTML|DOMParser|Reflect|__proto__|document\.write(ln)?|Object\.assign)(\.|$)/;

/** Whether a dotted path into a page's JavaScript passes something that can turn text into code. */
export const isBlockedPath = (path: string): boolean => BLOCKED.test(path);
