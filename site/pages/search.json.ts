import { allPages } from "../contents.ts";
import { pageText } from "../search/page-text.ts";

/** Read by the search box, and by the server for `search_docs`. */
export const GET = () => Response.json(allPages.map(pageText));
