import type { Context } from "../../context/context.ts";
import type { McpEndpoint } from "../../context/definitions.ts";
import type { Program } from "../../context/program.ts";
import { andThen } from "../../context/waiting.ts";
import { parseJson } from "../../values/json-parse.ts";
import { oneOrMany } from "../../values/list.ts";
import { entriesOf, mapFrom } from "../../values/map.ts";
import { childMarkup } from "../../values/markup.ts";
import { type Eventually, Html, type Value, type ValueMap } from "../../values/value.ts";
import type { Frame } from "../../web/components/frames.ts";
import { outermostIn } from "../../web/components/markers.ts";
import { knownAddress } from "../../web/page-address.ts";
import { type ContentWriter, textBlock } from "../content.ts";
import { JsonText, type Result } from "../json-rpc.ts";
import type { Target } from "../primitives/primitive.ts";
import { Tool } from "../primitives/tool.ts";
import { type Revision, supports } from "../revisions.ts";
import { APP_MEDIA_TYPE, VIEW_KEY, type View } from "./protocol.ts";
import type { ServerFnTool } from "./server-fn-tool.ts";
import { visibleText } from "./visible-text.ts";

/** Hosts keep a frame's document under its URI, so that ends in a digest. An old conversation's URI gets today's document. */
const FRAME_URI = /^ui:\/\/quillo\/(\w+)\/[\da-f]+$/;

/** The name of the tool whose frame has this URI. */
export const toolOfFrame = (uri: string): string | undefined => FRAME_URI.exec(uri)?.[1];

/** A list of markup, perhaps with text between, is shown as it would be in a hole. */
function isMarkup(value: Value): boolean {
  const parts = oneOrMany(value);
  return (
    parts.some((part) => part instanceof Html) &&
    parts.every((part) => part instanceof Html || typeof part === "string")
  );
}

/** A tool that may give a component. */
export class ComponentTool extends Tool {
  readonly serverFns: ServerFnTool[] = [];
  private madeFrame: Frame | null = null;

  constructor(
    endpoint: McpEndpoint,
    private readonly program: Program,
  ) {
    super({ ...endpoint, result: null, facts: { ...endpoint.facts, inferredResult: undefined } });
  }

  /** It is made late, since a style may read the program's constants. */
  private get frame(): Frame {
    this.madeFrame ??= this.program.web.makeFrame?.(new Set(Object.keys(this.endpoint.parts ?? {}))) as Frame;
    return this.madeFrame;
  }

  protected override details(revision: Revision, showsApps: boolean): Record<string, Value> {
    if (!showsApps) return super.details(revision, false);
    const resourceUri = `ui://quillo/${this.name}/${this.frame.digest}`;
    // Some hosts read only the flat key, which the extension had first.
    return { ...super.details(revision, true), _meta: { ui: { resourceUri }, "ui/resourceUri": resourceUri } };
  }

  /** The result of `resources/read`. The frame may load images from the program's site, and connect to nothing. */
  readFrame(ctx: Context, uri: string): Result {
    const origin = ctx.program.host.parseUrl(knownAddress(ctx) ?? "")?.origin;
    const csp = origin && { resourceDomains: [origin], baseUriDomains: [origin] };
    const _meta = { ui: { prefersBorder: true, csp } };
    return { contents: [{ uri, mimeType: APP_MEDIA_TYPE, text: this.frame.document, _meta }] };
  }

  override result(writer: ContentWriter, value: Value, notes: readonly string[], target: Target): Eventually<Result> {
    if (!isMarkup(value)) return super.result(writer, value, notes, target);
    const { ctx, revision } = writer;
    const markup = childMarkup(value, ctx.mask);
    const json = writer.text(this.propsIn(markup));
    const texts = [writer.text(visibleText(markup)), json === "{}" ? "" : json, ...notes].filter(Boolean);
    const result = {
      content: (texts.length > 0 ? texts : [json]).map(textBlock),
      structuredContent: supports(revision, "structuredResults") ? new JsonText(json) : undefined,
    };
    if (!target.showsApps) return result;
    const changing = this.serverFns.filter(({ facts }) => !facts.readOnly).map(({ toolName }) => toolName);
    return andThen(this.frame.settings(ctx), (settings) => {
      const view: View = { markup: writer.text(markup), settings, address: knownAddress(ctx), changing };
      return { ...result, _meta: { [VIEW_KEY]: parseJson(JSON.stringify(view)) as Value } };
    });
  }

  /** The props that a page would be sent: those of the one component, or `{ components }` for any other markup. */
  private propsIn(markup: string): ValueMap {
    const components = outermostIn(markup).map(({ id, props, isWhole }) => ({
      name: this.endpoint.parts?.[id] ?? id,
      props: mapFrom(entriesOf(props).filter(([, value]) => !(value instanceof Html))),
      isWhole,
    }));
    if (components.length === 1 && components[0].isWhole) return components[0].props;
    return { components: components.map(({ name, props }) => ({ name, props })) };
  }
}
