import fc from "fast-check";
import { expect, test } from "vitest";
import { runSource } from "../support/in-process.ts";

const TYPE =
  'type Line = { name: str, price: dec, qty: int = 1, due: date?, paid: bool?, state: "open" | "sent" = "open" }';

async function parsed(content: string | Uint8Array, rest = ", Line") {
  const source = `${TYPE}\nlet rows = csv.parse(read_bytes("in.csv")?${rest})\nprint(rows.error ?? json.stringify(rows))`;
  const { printed, logged } = await runSource(source, { "in.csv": content as string });
  expect(logged).toBe("");
  return printed.trimEnd();
}

const CLEAN = 'name,price,qty,due,paid\n"Müller, Ana",1234.50,1200,2027-01-31,true\nTea,-3.00,2,2027-02-01,false\n';

test.each([
  ["CRLF and a byte order mark", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["old Mac line ends", CLEAN.replaceAll("\n", "\r")],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["a separator hint", `sep=,\n${CLEAN}`],
  ["a title, empty rows and a repeated header", `Price list, 2027\n\n,,\n${CLEAN}\n,,,,\nname,price,qty,due,paid\n`],
  [
    "German Excel",
    "Name;Price;Qty;Due;Paid;\nMüller, Ana;1.234,50 €;1.200;31.01.2027;yes;\nTea;-3,00 €;2;01.02.2027;no;",
  ],
  [
    "American Excel",
    'NAME,Note,PRICE,QTY,DUE,PAID\n"Müller, Ana",x,"$1,234.50","1,200",1/31/2027,TRUE\nTea,,($3.00),2.0,2/1/2027,FALSE',
  ],
  [
    "typed by hand",
    ' name , price , qty , due , paid\n "Müller, Ana" , 1234.50, 1200, 31 Jan 2027, Y\nTea, −3.00, 2, "Feb 1, 2027", n',
  ],
  [
    "tabs and French spaces",
    "paid\tname\tprice\tqty\tdue\n1\tMüller, Ana\t1\u202f234,50\t1 200\t31/01/2027\n0\tTea\t-3,00\t2\t01/02/2027 00:00",
  ],
])("a file with %s gives what the clean one does", async (_, content) => {
  expect(JSON.parse(await parsed(content))).toEqual([
    { name: "Müller, Ana", price: "1234.50", qty: 1200, due: "2027-01-31", paid: true, state: "open" },
    { name: "Tea", price: "-3.00", qty: 2, due: "2027-02-01", paid: false, state: "open" },
  ]);
});

test.each([
  ['name,price\nTea,"1,234"', ['row 2, column "price"', "`decimal`"]],
  ["name;price\nTea;1.234", ["row 2", "`decimal`"]],
  ["name;price\nA;1,5\nB;1.5\nC;1,234", ["row 4", "`decimal`"]],
  ["name,price,due\nTea,1,01/02/2027", ['column "due"', "`date_order`"]],
  ["name,price,due\nA,1,13/01/2027\nB,1,01/13/2027", ["`date_order`"]],
  ["name,price,due\nTea,1,1/31/27", ["four digits"]],
  ["name,price,due\nTea,1,2027-02-30", ["not a date"]],
  [Buffer.from("name,price\nMüller,1", "latin1"), ["`charset`"]],
  [Buffer.from("name,price", "utf16le"), ["`charset`"]],
  ["PK\x03\x04", ["workbook"]],
  ["Title\n\nname,price\nTea,3,50", ["row 4 has 3 cells"]],
  ['name,price\n"Tea,3\nUrn,4', ["row 2", "quote"]],
  ["name,cost\nTea,3", ['no column "price"', '"cost"']],
  ["name,price,Price\nTea,3,4", ["two columns"]],
  ["name,price\nTea,", ['row 2, column "price"', "missing"]],
  ["name,price,qty\nTea,1,1.5", ["whole number"]],
  ["name,price\nTea,15%", ["not a number"]],
  ["name,price\nA,$1\nB,€1", ["row 3", "$"]],
  ["name,price,state\nTea,1,lost", ['"open", "sent"']],
  ["", ["empty"]],
])("%j is refused, with its cause", async (content, parts) => {
  const message = await parsed(content);
  expect(message[0]).not.toBe("[");
  for (const part of parts) expect(message).toContain(part);
});

test("options settle what a file does not", async () => {
  const content = Buffer.from("Navn;price;due\nSøren;1,234;01/02/2027", "latin1");
  const options = '{ charset: "windows-1252", decimal: ".", date_order: "mdy", columns: { name: "Navn" } }';
  expect(JSON.parse(await parsed(content, `, Line, ${options}`))).toMatchObject([
    { name: "Søren", price: "1234", due: "2027-01-02" },
  ]);
  expect(await parsed("a,b;c\n1,2;3", "")).toContain("`separator`");
  expect(await parsed("a,b;c\n1,2;3", ', { separator: ";" }')).toBe('[{"a,b":"1,2","c":"3"}]');
});

test("short rows are filled, but not without end", async () => {
  expect(await parsed("a,b,c\n1\n1,2", "")).toBe('[{"a":"1","b":"","c":""},{"a":"1","b":"2","c":""}]');
  const header = Array.from({ length: 5000 }, (_, index) => `c${index}`).join();
  expect(await parsed(header + "\n1".repeat(20_000), "")).toBe(
    "the header has 5000 cells, and most rows have far fewer",
  );
});

test("any texts come back as they were written, and none is a formula", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."a'=+-@\",;|\t\n é"), maxLength: 6 });
  const tables = fc.sample(
    fc.array(fc.record({ id: fc.constant("x"), a: text, b: text }, { noNullPrototype: true }), {
      minLength: 1,
      maxLength: 4,
    }),
    { seed: 7, numRuns: 300 },
  );
  const source = `let tables = json.parse(read_file("in.json")?)?
    print(json.stringify(for rows in tables => csv.parse(csv.stringify(rows))))
    print(any(tables, (rows) => re.test(csv.stringify([[rows[0].a]]), '^"?\\\\s*[=+@-]')))`;
  const { printed } = await runSource(source, { "in.json": JSON.stringify(tables) });
  const [back, anyFormula] = printed.split("\n");
  expect(JSON.parse(back)).toEqual(tables);
  expect(anyFormula).toBe("false");
});
