import { termsIn } from "./words.ts";

/** Each line's words stand for one another on every page. A word for one page's subject belongs in its `keywords`. */
const GROUPS = `
  text string str
  list array
  map dict dictionary hash object hashmap
  item element entry
  field property attribute key column
  row record
  int integer
  number numeric
  bool boolean
  null nil none undefined
  function fn method func
  parameter param argument arg
  variable var
  error exception failure
  answer response
  visitor user
  database db
  postgres postgresql pg
  folder directory dir
  address url link
  mail email
  send sent
  regex regexp
  delete remove destroy erase clear
  make create generate build
  get read fetch retrieve load
  change update modify edit
  check test verify validate
  convert turn cast transform
  save store persist write
  show display render print
  run execute call
  add append insert
  combine merge join concatenate
  loop iterate
  sort order
  limit restrict cap
  maximum max largest biggest highest
  minimum min smallest lowest
  several multiple many
  job task
  login signin auth authentication
  configuration config setting option
  image picture photo
  money currency price
  ai llm agent assistant
  javascript js
  mock stub fake
  browser frontend
  server backend
  app application program
  datetime date timestamp
  route endpoint controller
  template view
  organization tenant company
  timeout deadline
  slow lengthy
  unreachable unavailable offline
  password passphrase
  admin administrator staff
  permission authorization
  disable deactivate
  start launch boot
  stop halt terminate kill
  empty blank
  duplicate repeated
  big large huge
`;

const synonyms = new Map<string, string[]>();
for (const group of GROUPS.split("\n").map(termsIn)) {
  for (const term of group) synonyms.set(term, [...synonymsOf(term), ...group.filter((other) => other !== term)]);
}

export function synonymsOf(term: string): readonly string[] {
  return synonyms.get(term) ?? [];
}
