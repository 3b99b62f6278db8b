// The type of `#browser-library`, which tools/build.mjs writes: a `Library` as JSON.
declare const library: string;
export default library;
