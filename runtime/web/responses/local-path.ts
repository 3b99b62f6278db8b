/** The text if a browser would take it for a path on this site. Browsers skip tabs and line breaks in a URL. */
export const localPath = (text: string): string | null =>
  /^\/(?![\t\n\r]*[/\\])/.test(text.replace(/^[\t\n\r]+/, "")) ? text : null;
