// Each text is in the one style, so it comes back as it is. CI holds the manual and the apps to the rest of the style.

import { expect, test } from "vitest";
import { formatSource } from "../../runtime/format/format.ts";

test.each([
  [
    "a word stays on its line before an element that must break anyway",
    `let note =
    <p>
        New here? <a href={\`/sign-up?next=\${url_encode(sent.next ?? "/somewhere/else")}\`}>
            Create an account
        </a>
    </p>
`,
  ],
  [
    "a word goes to the next line with an element that fits there",
    `let note =
    <p>
        There is nothing to do yet. You may add a task of your own, or ask
        an <a href="/tokens">AI client</a> to.
    </p>
`,
  ],
  ["an operand below a comment is indented", "let same = a == // why\n    b\n"],
])("%s", async (_, text) => expect(await formatSource(text)).toEqual({ text }));
