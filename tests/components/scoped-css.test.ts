import { expect, test } from "vitest";
import { scopeCss } from "../../runtime/web/components/scoped-css.ts";

const scoped = (css: string) =>
  scopeCss(css, "s").rules.replaceAll(':where([data-q="s"])', "(S)").replaceAll('[data-q="s"]', "[S]");

test.each([
  ["p, .a:hover { color: red }", "p[S],.a:hover[S]{color: red}"],
  ["ul > li + li::before { content: '}{,' }", "ul[S] > li(S) + li(S)::before{content: '}{,'}"],
  ["a:after, *, ::selection { top: 0 }", "a[S]:after,*[S],[S]::selection{top: 0}"],
  ['[title="a, b"]:not(.x, .y) { top: 0 }', '[title="a, b"]:not(.x, .y)[S]{top: 0}'],
  [":global(.dark) p, p :global(b > i), :global(body) { top: 0 }", ".dark p[S],p[S] b > i,body{top: 0}"],
  ["p:global(.on) { top: 0 }", "p.on[S]{top: 0}"],
  ["@media (width > 9px) { p { top: 0 } }", "@media (width > 9px){p[S]{top: 0}}"],
  ["@keyframes spin { from { top: 0 } 50% { top: 1px } }", "@keyframes spin{from{top: 0}50%{top: 1px}}"],
  ["p { top: 0; &:hover { top: 1px } b { top: 2px } }", "p[S]{top: 0;&:hover{top: 1px}b[S]{top: 2px}}"],
  [".w-1\\/2, .\\31 0 { background: url(data:a;b,{) }", ".w-1\\/2[S],.\\31 0[S]{background: url(data:a;b,{)}"],
  ["/* } */ p { top: 0", "p[S]{top: 0}"],
  ["p { color: rgb(1 2 3", "p[S]{color: rgb(1 2 3\n)}"],
  ["p { :is(&, b) { top: 0 } }", "p[S]{:is(&, b){top: 0}}"],
  ["} p { top: 0 }", "p[S]{top: 0}"],
])("%s", (css, wanted) => expect(scoped(css)).toBe(wanted));

test("imports are kept apart, and a global style is left unscoped", () => {
  expect(scopeCss('p { top: 0 } @import "a.css";', null)).toEqual({
    imports: ['@import "a.css";'],
    rules: "p{top: 0}",
  });
});
