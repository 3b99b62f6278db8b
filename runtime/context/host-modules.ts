/** What a JavaScript module exports, or why it cannot be imported. `names` is null when only running it would tell. */
export type ModuleFacts = { readonly names: readonly string[] | null } | { readonly problem: string };

export type InspectModule = (specifier: string) => ModuleFacts;

/** For `import js`. Specifiers are resolved from the main file's folder. */
export interface ModuleHost {
  /** It runs none of the program's own modules. */
  readonly inspectModule: InspectModule;
  importModule(specifier: string): Promise<Record<string, unknown>>;
  /** A copy that JavaScript may change, of the class that the host's packages expect. */
  copyForModule(bytes: Uint8Array): Uint8Array;
  /** Set only where time is simulated. It stops the clock from skipping ahead until `work` is done. */
  standStillFor?<T>(work: Promise<T>): Promise<T>;
}

export const isLocalModule = (specifier: string): boolean => /^\.\.?\//.test(specifier);

export const NO_SUCH_FILE = "paths start at the main file's folder, and keep their ending";
