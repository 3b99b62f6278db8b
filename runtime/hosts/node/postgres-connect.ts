import pg from "pg";
import type { PostgresClient, PostgresEvents } from "../../context/host-database.ts";
import { Client, withSqlStateOnly } from "./postgres-client.ts";
import { type ConnectionPlan, planConnection, type Surroundings } from "./postgres-config.ts";

/** Whether the server turned down the use, or the lack, of TLS, or its certificate was not accepted. */
function isAboutTls({ code = "", message }: Error & { code?: string }): boolean {
  return /CERT|^ERR_(TLS|SSL)/.test(code) || /\b(SSL|TLS|certificate|encryption)\b/.test(message);
}

/** pg only ever prefers channel binding. This hangs up before pg can answer a request for any other kind of login. */
function insistOnChannelBinding({ connection }: pg.Client): void {
  let isBound = false;
  const refuse = () =>
    connection.stream.destroy(new Error("channel_binding=require, but the server did not offer channel binding"));
  connection.prependListener("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    if (!mechanisms.includes("SCRAM-SHA-256-PLUS") || !("encrypted" in connection.stream)) refuse();
  });
  connection.prependListener("authenticationSASLFinal", () => {
    isBound = true;
  });
  connection.prependListener("authenticationCleartextPassword", refuse);
  connection.prependListener("authenticationMD5Password", refuse);
  connection.prependListener("authenticationOk", () => isBound || refuse());
}

async function attempt(config: pg.ClientConfig, plan: ConnectionPlan): Promise<pg.Client> {
  const native = new pg.Client(config);
  // An error may follow the last packet of the login before `connect` has settled. With no listener it would end the process.
  native.on("error", () => {});
  if (plan.needsChannelBinding) insistOnChannelBinding(native);
  try {
    await native.connect();
    // A server that asks for no password may report "ready" in the very packet on which the connection was refused
    // above.
    if (native.connection.stream.errored) throw native.connection.stream.errored;
    return native;
  } catch (error) {
    void native.end();
    throw error;
  }
}

export async function connectPostgres(
  url: string,
  surroundings: Surroundings,
  events: PostgresEvents,
): Promise<PostgresClient> {
  const plan = planConnection(url, surroundings);
  let tlsRefusal: Error | undefined;
  for (const config of plan.attempts) {
    try {
      return new Client(await attempt(config, plan), events);
    } catch (error) {
      if (!isAboutTls(error as Error)) throw withSqlStateOnly(error as Error);
      tlsRefusal ??= error as Error;
    }
  }
  throw new Error(`${tlsRefusal?.message} (with sslmode=${plan.sslmode}: the URL's \`sslmode\` says how TLS is used)`);
}
