import { allPages } from "../contents.ts";
import type { PageSummary } from "../search/rank.ts";

/** Read by the search box, and by the server to know which pages have a thread. */
export const GET = () =>
  Response.json(
    allPages.map(
      ({ id, title, description, builtin }): PageSummary => ({
        id,
        title,
        description,
        signature: builtin?.signature ?? null,
      }),
    ),
  );
