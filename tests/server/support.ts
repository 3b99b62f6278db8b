export const PATIENCE = { timeout: 30_000, interval: 20 };

export const TRACEPARENT = `00-${"ab".repeat(16)}-${"cd".repeat(8)}-01`;
