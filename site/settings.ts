/** What whoever publishes the site may choose. Each comes from an environment variable at build time. */
export interface Settings {
  /** SITE_URL: the public origin, for canonical links, the sitemap and llms.txt. */
  readonly url: string | undefined;
  /** SITE_BASE, with a slash at each end. */
  readonly base: string;
  /** SITE_EDIT_URL: a page's path in the repository is added to it. */
  readonly editUrl: string | undefined;
  /** SITE_COMMUNITY: `Label=address` pairs between commas. */
  readonly community: readonly { readonly label: string; readonly href: string }[];
}

function webAddress(variable: string, text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new Error(`${variable}: "${text}" is not an address that starts with https:// or http://`);
}

function communityLink(pair: string) {
  const [, label, href] = /^([^=]+)=(.+)$/.exec(pair.trim()) ?? [];
  if (!label || !href) throw new Error(`SITE_COMMUNITY: write "${pair}" as Label=https://address`);
  return { label: label.trim(), href: webAddress("SITE_COMMUNITY", href.trim()) };
}

export function readSettings(env: Record<string, string | undefined>): Settings {
  const { SITE_URL, SITE_BASE = "", SITE_EDIT_URL, SITE_COMMUNITY } = env;
  return {
    url: SITE_URL ? new URL(webAddress("SITE_URL", SITE_URL)).origin : undefined,
    base: `/${SITE_BASE}/`.replace(/\/+/g, "/"),
    editUrl: SITE_EDIT_URL ? webAddress("SITE_EDIT_URL", SITE_EDIT_URL).replace(/\/?$/, "/") : undefined,
    community: SITE_COMMUNITY ? SITE_COMMUNITY.split(",").map(communityLink) : [],
  };
}
