// The package's main file needs Node's streams, which the sandbox lacks. Its build for browsers is the same parser.
declare module "papaparse/papaparse.min.js" {
  interface Result<Row> {
    readonly data: Row[];
    readonly errors: readonly { readonly row?: number }[];
  }
  const Papa: {
    parse<Row>(text: string, settings: { delimiter: string; newline: string; preview: number }): Result<Row>;
  };
  export default Papa;
}
