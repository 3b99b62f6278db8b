export const TENANT_NAME = "[a-z0-9][a-z0-9_-]{0,62}";

const WHOLE_NAME = new RegExp(`^${TENANT_NAME}$`);

export const isTenantName = (name: unknown): name is string => typeof name === "string" && WHOLE_NAME.test(name);
