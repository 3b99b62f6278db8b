// The languages that `highlight` knows.

import bash from "refractor/bash";
import c from "refractor/c";
import { refractor } from "refractor/core";
import css from "refractor/css";
import go from "refractor/go";
import java from "refractor/java";
import javascript from "refractor/javascript";
import json from "refractor/json";
import markup from "refractor/markup";
import python from "refractor/python";
import ruby from "refractor/ruby";
import rust from "refractor/rust";
import sql from "refractor/sql";
import toml from "refractor/toml";
import typescript from "refractor/typescript";
import yaml from "refractor/yaml";
import { HTTP_METHODS, KEYWORDS } from "../../syntax/words.ts";

const DECLARING = "mcp|server|state|type|style|routes|test|with|public|private|import";

function quillo({ languages }: { languages: Record<string, unknown> }): void {
  languages.quillo = {
    comment: { pattern: /(^|[^:])\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/, lookbehind: true, greedy: true },
    string: { pattern: /"(?:\\.|[^"\\\n])*"|\B'(?:\\.|[^'\\\n])*'|`(?:\\[\s\S]|[^`\\])*`/, greedy: true },
    tag: { pattern: /(<\/|(?:^|\W)<)[a-z][\w-]*/i, lookbehind: true },
    "attr-name": /\b[a-z]\w*(?==[{"]|=$)/,
    keyword: new RegExp(`\\b(?:${[...KEYWORDS, ...HTTP_METHODS].join("|")}|(?:${DECLARING})(?= [\\w/]| $))\\b`),
    function: /\b[a-z_]\w*(?=\()/,
    "class-name": /\b[A-Z][A-Z\d_]*[a-z]\w*/,
    number: /\b\d(?:\w|\.\d)*/,
  };
}

const LANGUAGES = [markup, css, javascript, typescript, json, bash, python, ruby, sql, go, rust, c, java, yaml, toml];
for (const language of LANGUAGES) refractor.register(language);
refractor.register(Object.assign(quillo, { displayName: "quillo", aliases: [] }) as unknown as typeof sql);
refractor.alias({ quillo: "qwe" });

export { refractor };
