// The script of a frame in an AI client. It shares no module with the page's scripts, and is bundled by itself.

import { startFrame } from "../../browser/app/frame.ts";

startFrame();
