/** What is wrong with a file. `csv.parse` gives it as an error value that the person who sent the file may read. */
export class CsvProblem {
  constructor(readonly message: string) {}
}

export function refuse(message: string): never {
  throw new CsvProblem(message);
}
