// What a script adds to the server's threads, all of which work without one.

import { addressOf } from "../address.ts";
import { forgetSavedDrafts, keepDraft, showStrandedDraft } from "./drafts.ts";

const LOCAL_TIME = { dateStyle: "medium", timeStyle: "short" } as const;
for (const time of document.querySelectorAll<HTMLTimeElement>(":is(.thread, .account) time")) {
  time.textContent = new Date(time.dateTime).toLocaleString(undefined, LOCAL_TIME);
}

// An address that was copied from the browser's bar names a post that newer ones may have pushed off the page.
const wanted = /^#post-(\d+)$/.exec(location.hash)?.[1];
if (wanted && document.querySelector(".thread .post") && !document.getElementById(`post-${wanted}`)) {
  location.replace(addressOf(`posts/${wanted}`));
}

const missing = document.querySelector<HTMLElement>("[data-missing-post]");
if (missing) showStrandedDraft(missing);

const form = document.querySelector<HTMLFormElement>(".post-form");
if (form) {
  forgetSavedDrafts(form);
  keepDraft(form);
  form.addEventListener("submit", async (event) => {
    const { submitter } = event;
    if (!submitter?.matches("[name=preview]")) return;
    event.preventDefault();
    await (await import("./preview.ts")).showPreview(form, submitter);
  });
}
