// The command runs as a plain script, in which Node has no `import()`. So this is built as a file of its own.

export const importModule = (url: string): Promise<Record<string, unknown>> => import(url);
