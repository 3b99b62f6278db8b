/** Uses everything that Quillo stores for a program. The fixtures were recorded with it, so it must not change. */
export const STORING_PROGRAM = `db.open(env("DATABASE_URL") ?? "app.db")?
db.migrate()?
if env("STORE") == "db" { sessions({ store: "db" }) }
mcp_oauth({ sign_in: "/login" })
schedule("1s", () => print("job ran"), { name: "tidy" })
route POST /login { json: { user: str } } = set_session({ user, credit: 4.20m })
route POST /logout = end_session()
route GET /me = session()?.user ?? "nobody"
route POST /token = mcp_token({ label: "Laptop" })
route POST /try = rate_limit("login:ida", 3, "1h", { store: "db" })
/// Who is calling.
fn mcp whoami() = session().user
`;

export const STORING_FILES = { "main.qwe": STORING_PROGRAM, "migrations/1.sql": "create table notes (body text)" };

export const VERIFIER = "a-verifier-that-is-long-enough-for-pkce-0123456789";
export const REDIRECT_URI = "http://127.0.0.1/callback";
