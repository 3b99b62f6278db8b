/** A chunk of the browser's library, as esbuild writes a CommonJS module. */
type Chunk = (require: (name: string) => unknown, module: { exports: unknown }) => void;

/**
 * Gives CommonJS's `require` for these chunks. Its source is written into a script by itself, so it must not refer to
 * anything outside it.
 */
export function createRequire(chunks: Record<string, Chunk>): (name: string) => unknown {
  const modules: Record<string, { exports: unknown }> = {};
  return function require(name) {
    if (!modules[name]) {
      modules[name] = { exports: {} };
      chunks[name](require, modules[name]);
    }
    return modules[name].exports;
  };
}
