import { allPages } from "../contents.ts";

/** Read by the server, to know which pages have a thread. */
export const GET = () =>
  Response.json(
    allPages.map(({ id, title, description, builtin }) => ({
      id,
      title,
      description,
      signature: builtin?.signature ?? null,
    })),
  );
