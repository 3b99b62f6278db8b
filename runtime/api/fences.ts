// `#fences`: reads a Markdown page's fences as examples. It is separate from `#language` because the site's pages
// load it too, and a bundler cannot drop the builtins that `#language` imports.

export { type Fences, filePathOf, type PageExample, type Problem, remarkExamples } from "../testing/remark-examples.ts";
