import type { Checker } from "../check/checker.ts";
import { serverFnOutOfReach, serverFnUnguarded } from "./catalogue.ts";
import { accessToServerFns, type Page } from "./server-fns.ts";

export function checkServerFns({ analysis, report }: Checker): void {
  const stepsOf = ({ route, steps }: Page) => route.groups.flatMap(({ middleware }) => middleware).slice(0, steps);
  for (const [fn, { pages, isOnErrorPage, unprotected }] of accessToServerFns(analysis)) {
    const isAdmitted = (page: Page) =>
      pages.some((other) => stepsOf(other).every((step) => stepsOf(page).includes(step)));
    const page = isOnErrorPage ? undefined : unprotected.find((one) => !isAdmitted(one));
    const problem = pages.length === 0 ? serverFnUnguarded : serverFnOutOfReach;
    if (page) report(problem(fn.nameAt, `${fn.name}`, `${page.route.route.method} ${page.route.path}`));
  }
}
