/** A chunk of the browser's library, as esbuild writes a CommonJS module. */
type Chunk = (require: (name: string) => unknown, module: { exports: unknown }) => void;

/** Gives CommonJS's `require` for these chunks. It may use nothing outside itself, since it is written into a script alone. */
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
