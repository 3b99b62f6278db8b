// Random programs in every form of the grammar, laid out carelessly. Not all of them parse.

import fc from "fast-check";

type Text = fc.Arbitrary<string>;

const any = (...texts: string[]) => fc.constantFrom(...texts);
const mostly = (usual: Text, rare: Text) => fc.oneof({ arbitrary: usual, weight: 12 }, { arbitrary: rare, weight: 1 });

/** A template whose holes are drawn at random. */
const text = (parts: TemplateStringsArray, ...holes: Text[]): Text =>
  fc.tuple(...holes).map((drawn) => parts.reduce((whole, part, index) => whole + drawn[index - 1] + part));

const several = (item: Text, separator: Text, maxLength = 3): Text =>
  fc.array(fc.tuple(separator, item), { maxLength }).map((pairs) => pairs.flat().slice(1).join(""));

const name = any("a", "total", "customer_name", "a_rather_long_name_for_a_value");
const space = mostly(any(" ", " ", "  "), any(" /* aside */ "));
const gap = mostly(any("", " ", "\n", "\n\n  "), any(" // remark\n", "\n// above\n", "/* aside */"));
const comma = text`,${gap}`;
const lineEnd = mostly(
  any("\n", "\n\n\n", "; ", "\n  "),
  any(" // remark\n", "\n/// Doc.\n", "\n\n// apart\n\n", "\n/* a\n * b\n */\n"),
);
const literal = any(
  "1",
  "-2",
  "0.50m",
  "1_000",
  "'it'",
  `'say "a"'`,
  '"// text"',
  '"a sentence that is long enough to fill half a line"',
  "true",
  "null",
);
const type = any(
  "int",
  "str ?",
  "list< Box >",
  "'a'|'b'",
  "int? | str",
  "{a:int=1 where {min:1} where rule,'b c':str}",
);
const pattern = any("x", "_", "[a,..more]", "[..]", "{a,b:int=2}", "{a.b:str as c}", "1|-2", "Box?");
const words = any(
  "word",
  "two words",
  " ",
  "  ",
  "\n",
  "\n\n  ",
  "&amp;",
  "a < b",
  "//x",
  "\n  // note\n",
  "<!-- note -->",
  "{}",
  "{/* c */}",
  ".",
  "\u00a0",
  "some more words, to make the text longer than a line can hold",
);

const { statement } = fc.letrec<Record<string, string>>((tie) => {
  const [value, element, block] = [tie("value"), tie("element"), tie("block")];
  const attribute = fc.oneof(
    any("required", "a='b'", 'c="d\n e"', "f=/g/ ", ".h", "#i-{a}", "{total}", "// why\n"),
    text`j={${value}}`,
    text`{...${value}}`,
  );
  const child = fc.oneof({ maxDepth: 3, depthIdentifier: "tree" }, words, words, text`{${gap}${value}${gap}}`, element);
  const operator = any("+", "-", "*", "/", "%", "==", "<", "..", "&&", "||", "??", "|");
  return {
    element: fc
      .tuple(any("p", "b", "div", "View", "pre"), several(attribute, any(" ", "\n"), 2), several(child, any(""), 6))
      .map(([tag, attributes, children]) => `<${tag} ${attributes}>${children}</${tag}>`),
    block: text`{${gap}${several(tie("statement"), lineEnd, 2)}${gap}}`,
    value: fc.oneof(
      { maxDepth: 4, depthIdentifier: "tree" },
      fc.oneof(name, literal),
      name,
      text`(${gap}${value}${gap})`,
      text`${value}${space}${operator} ${gap}${value}`,
      text`${value} ${gap}${any("|", "+", "&&")} ${value}`,
      text`${any("-", "!", "- ")}${value}`,
      text`${value} ${gap}? ${value}${gap}: ${value}`,
      text`${name}(${gap}${several(value, comma)}${gap})${any("", "?", ".b", "[0]")}`,
      text`${value}${gap}.${name}(${several(value, comma)})`,
      text`[${gap}${several(value, comma)}${gap}]`,
      text`{${gap}${several(fc.oneof(name, text`${any("k", "'k k'")}:${space}${value}`, text`...${value}`), comma)}${any("", ",")}${gap}}`,
      text`${any("x", "(x)", "()", "(x:int,y=1)")} =>${gap}${fc.oneof(value, block)}`,
      text`if ${value} ${block}${fc.oneof(any(""), text`${gap}else ${block}`, text` else if ${value} ${block}`)}`,
      text`for ${pattern} in ${value} ${fc.oneof(block, text`=> ${value}`)}`,
      text`match ${value} {${gap}${several(text`${pattern}${any("", " if a")} => ${value}`, comma)}${gap}}`,
      text`\`a ${any("", "\n  ")}\${${value} } b\``,
      text`${any("return", "reply 404")} ${value}`,
      text`${any("", "", "<!doctype html>\n")}${element}`,
    ),
    statement: fc.oneof(
      { maxDepth: 4, depthIdentifier: "tree" },
      text`let ${pattern}${space}=${gap}${value}`,
      value,
      text`${any("state a =", "~a=", "a.b +=", "style global")} ${value}`,
      text`${any("fn", "view", "component")} f(${several(text`${name}:${type}`, comma)}${gap}) ${any("", "with db,http")} ${fc.oneof(block, text`=${gap}${value}`)}`,
    ),
  };
});

const head = any(
  "route GET /a/*rest",
  "route POST /:id(int)?{q:[str]} {form:{a:int}} with db",
  "private fn f()->int!str",
  "server fn mcp f()",
  "fn mcp resource 'a://{b}' f(b)",
  "fn mcp prompt f()",
  "test 'it // works'",
);

const topLevel = fc.oneof(
  statement,
  statement,
  text`type Box = ${type}`,
  any("use  a/b", "import 'a b' use c as d,e", "import js 'pkg'  use f", "routes /a | b | c(1) {route GET / = 1}"),
  text`${head} {\n${statement}\n}`,
);

export const program = text`${topLevel}${lineEnd}${topLevel}${any("", "\n", " // end")}`;
