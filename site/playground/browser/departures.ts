// Follows a page's script that sets `location`. Nothing can replace `location`, and a frame with no origin gets no
// `navigate` event. But the site's policy refuses the move and reports it, with the whole address if it is the site's own.

/** The address of the site that a page's relative addresses resolve against, so that a report holds their paths. */
export function standInFor(url: string): string {
  const { pathname, search } = new URL(url);
  return location.origin + pathname + search;
}

/** A report does not name its frame, but that frame then loads the browser's error page. */
let refused: string | null = null;
addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
  if (effectiveDirective === "frame-src") refused = blockedURI;
});

/** Calls `onLeave` with the address that the frame's script goes to, or with null if it reloads the page. */
export function watchDepartures(frame: HTMLIFrameElement, url: string, onLeave: (address: string | null) => void) {
  let hasLoaded = false;
  frame.addEventListener("load", () => {
    const address = refused;
    refused = null;
    if (address?.startsWith(`${location.origin}/`))
      onLeave(new URL(url).origin + address.slice(location.origin.length));
    else if (address !== null || hasLoaded) onLeave(address);
    hasLoaded = true;
  });
}
