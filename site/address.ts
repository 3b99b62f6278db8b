/** The address of a path on this site, under its base. */
export const addressOf = (path: string): string => import.meta.env.BASE_URL + path.replace(/^\//, "");
