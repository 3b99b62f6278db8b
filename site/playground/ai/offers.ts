// A program's tools, resources and prompts, each as a form to fill in and the request that it makes.

import type { JsonSchema, Listed, McpClient, RoundTrip } from "#clients";

type Args = Record<string, unknown>;

export interface Offer {
  readonly listed: Listed;
  readonly note: string;
  readonly action: string;
  readonly schema: JsonSchema;
  request(args: Args): OfferRequest;
}

export interface OfferRequest {
  readonly heading: string;
  readonly method: string;
  readonly params: Args;
  /** The resource that holds the frame of a tool that gives a component. */
  readonly appUri?: string;
}

/** `{id}`, `{+path}` or `{?page,size}`. */
const URI_VARIABLE = /\{([+?]?)([\w,]+)\}/g;

const callText = (name: string, args: Args) => `${name}(${JSON.stringify(args).replace(/^\{\}$/, "")})`;

/** A prompt's arguments and a URI's variables are all sent as text. */
const textSchema = (fields: NonNullable<Listed["arguments"]>): JsonSchema => ({
  properties: Object.fromEntries(fields.map(({ name, description }) => [name, { type: "string", description }])),
  required: fields.filter(({ required }) => required).map(({ name }) => name),
});

function expandUri(template: string, args: Args): string {
  return template.replace(URI_VARIABLE, (_, operator: string, names: string) => {
    if (operator !== "?") return (operator === "+" ? encodeURI : encodeURIComponent)(String(args[names]));
    const given = names.split(",").filter((name) => Object.hasOwn(args, name));
    const query = given.map((name) => `${name}=${encodeURIComponent(String(args[name]))}`).join("&");
    return query && `?${query}`;
  });
}

function toolOffer(listed: Listed): Offer {
  const { name, annotations, inputSchema, _meta } = listed;
  return {
    listed,
    note: annotations?.readOnlyHint ? "read-only" : "",
    action: `Call ${name}`,
    schema: inputSchema ?? {},
    request: (args) => ({
      heading: callText(name, args),
      method: "tools/call",
      params: { name, arguments: args },
      appUri: _meta?.ui?.resourceUri,
    }),
  };
}

function resourceOffer(listed: Listed): Offer {
  const template = listed.uriTemplate ?? listed.uri ?? "";
  const variables = [...template.matchAll(URI_VARIABLE)].flatMap(([, operator, names]) =>
    names.split(",").map((name) => ({ name, required: operator !== "?" })),
  );
  return {
    listed,
    note: `resource ${template}`,
    action: `Read ${listed.name}`,
    schema: textSchema(variables),
    request(args) {
      const uri = expandUri(template, args);
      return { heading: uri, method: "resources/read", params: { uri } };
    },
  };
}

function promptOffer(listed: Listed): Offer {
  const { name } = listed;
  return {
    listed,
    note: "prompt",
    action: `Get ${name}`,
    schema: textSchema(listed.arguments ?? []),
    request: (args) => ({ heading: callText(name, args), method: "prompts/get", params: { name, arguments: args } }),
  };
}

/** All that the client is offered, and the exchanges that told of it. The first of those is `server/discover`. */
export async function listOffers(client: McpClient): Promise<{ offers: Offer[]; rounds: RoundTrip[] }> {
  const discovered = await client.request("server/discover");
  const has = discovered.response.result?.capabilities ?? {};
  const methods = [
    has.tools ? ["tools/list"] : [],
    has.resources ? ["resources/list", "resources/templates/list"] : [],
    has.prompts ? ["prompts/list"] : [],
  ];
  const lists = await Promise.all(methods.flat().map((method) => client.request(method)));
  const offers = lists.flatMap(({ response: { result = {} } }) => [
    // A component's server fns are for it alone to call.
    ...(result.tools ?? []).filter(({ _meta }) => _meta?.ui?.visibility?.includes("model") ?? true).map(toolOffer),
    ...(result.resources ?? result.resourceTemplates ?? []).map(resourceOffer),
    ...(result.prompts ?? []).map(promptOffer),
  ]);
  return { offers, rounds: [discovered, ...lists] };
}
