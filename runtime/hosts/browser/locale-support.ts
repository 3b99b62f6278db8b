// The parts of a page's Host that few builtins use. The build adds them wherever a chunk names one.

import { PAGE_PROGRAM } from "../../browser/run.ts";
import type { Host } from "../../context/host.ts";
import { decodeText } from "../common/decode-text.ts";
import { localeHost } from "../common/locale-host.ts";

export const members = { ...localeHost, decodeText } satisfies Partial<Host>;

Object.assign(PAGE_PROGRAM.host, members);
