// `#fences`: reads a Markdown page's fences as examples. It is apart from `#language` because pages load it to be read,
// and a bundler cannot leave out that one's builtins.

export { type Fences, filePathOf, type PageExample, type Problem, remarkExamples } from "../testing/remark-examples.ts";
