import { httpRequest, httpWithBody, httpWithoutBody } from "../../../browser/builtins/http.ts";

const [get, remove] = ["GET", "DELETE"].map(httpWithoutBody);
const [post, put, patch] = ["POST", "PUT", "PATCH"].map(httpWithBody);

export {
  get as "builtin http.get",
  httpRequest as "builtin http.request",
  patch as "builtin http.patch",
  post as "builtin http.post",
  put as "builtin http.put",
  remove as "builtin http.delete",
};
