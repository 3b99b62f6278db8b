import type { Builtin } from "./declare.ts";

/**
 * The builtins and modules that the checker warns of hiding. The list is closed: a program may already use any other
 * name for something of its own, as in `let stats = ...`, and a new builtin must not change how it runs or checks.
 */
export const CORE_NAMES: ReadonlySet<string> = new Set(
  `about abs all allow_cross_site any args ask bit ceil classes confirm contains cookie count crypto csp csp_nonce
  css date db dec delete_cookie delete_file drop end_session end_sessions ends_with enumerate env err error_page
  escape events every exit file files filled filter find first flatten float floor format_number get group_by has
  http index_of int is_err join join_on js js_has js_new json keys last len listen live local_path locale
  locale_from lower map markdown math max mcp_guard mcp_oauth mcp_token mcp_tokens merge min money navigate
  new_tenant notify now on_tool_call page_updated parallel pow print publish push random random_int range
  rate_limit rate_limit_reset raw re read_file read_upload redirect reduce remove renew_session repeat replace
  respond reverse revoke_mcp_token round run_after save_upload schedule security_headers session sessions set
  set_cookie set_session site_headers sleep slice sort sort_by split sql sql_name sql_param sqrt starts_with str
  stream sum t take tenant tenant_from translations trim type_of unique unwatched unwrap upper url url_encode
  user_sessions uuid values waiting watch with_locale with_tenant write_file zip`.split(/\s+/),
);

/**
 * Whether this is a server-only builtin outside the core names. In a page, its name means an object's own method, as
 * `ready` does in `js("player").ready()`.
 */
export const isLaterServerBuiltin = ({ name, where = "browser" }: Builtin): boolean =>
  where !== "browser" && !CORE_NAMES.has(name);
