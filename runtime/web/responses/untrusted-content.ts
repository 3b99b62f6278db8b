const PASSIVE_TYPE =
  /^(?:(?:image|audio|video|font)\/(?![^;]*xml)[\w.+-]+|text\/(?:plain|csv)|application\/(?:pdf|json|octet-stream))\s*(?:;[^,]*)?$/i;

/** Whether a browser might run something of this content type as a page or a script. */
export const mayRun = (contentType: string): boolean => !PASSIVE_TYPE.test(contentType);

/** With these, a browser saves the content rather than opening it, and runs none of it. An `<img>` still shows an SVG. */
export const UNTRUSTED_CONTENT_HEADERS = { "content-disposition": "attachment", "content-security-policy": "sandbox" };

/** Whether browsers are known to open this content type as a page, or to run it as a script. */
export const isActive = (contentType: string): boolean => /html|[/+]xml\b|xsl|script|multipart/i.test(contentType);
