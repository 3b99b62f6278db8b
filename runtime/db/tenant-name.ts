const TENANT_NAME = "[a-z0-9][a-z0-9_-]{0,62}";

const WHOLE_NAME = new RegExp(`^${TENANT_NAME}$`);

export const isTenantName = (name: unknown): name is string => typeof name === "string" && WHOLE_NAME.test(name);

/** Stands for the tenant's name in the target of `db.open`. */
export const TENANT_HOLE = "{tenant}";

/** Matches the template with one tenant's name in every hole, and captures that name. */
export function patternOf(template: string): RegExp {
  const [first, ...rest] = template
    .split(TENANT_HOLE)
    .map((part) => part.replace(/[^\w]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`));
  return new RegExp(`^${first}(${TENANT_NAME})${rest.join("\\1")}$`);
}

/** The tenant's name in each of the texts that fit the template. */
export function namesFitting(template: string, texts: readonly string[]): string[] {
  const pattern = patternOf(template);
  return texts.flatMap((text) => pattern.exec(text)?.[1] ?? []);
}
