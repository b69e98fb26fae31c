// The last page: the outcome, the debrief, the code and the way back to the recruiter.

import { el } from "./dom.js";
import { titledProse } from "./prose.js";
import { text } from "./wording.js";

export function endingContent({ ending, visit }, { erased = false } = {}) {
  const { outcome, code, url, debrief } = ending;
  const [heading, body] = titledProse(debrief, text(`${outcome}_title`), visit.name);
  const returnLabel = text(`return_${visit.recruiter}`, {}, text("return"));
  const isCredited = visit.recruiter === "sona" && outcome === "completed" && code && !url;
  return [
    heading,
    el("p", {}, text(erased ? "erased" : outcome)),
    debrief && body,
    code && el("div", { class: "completion" }, el("p", {}, text("code")), el("code", {}, code)),
    isCredited && el("p", {}, text("sona_credit")),
    url
      ? el(
          "div",
          { class: "actions" },
          el("a", { class: "button primary", href: url }, returnLabel),
        )
      : el("p", { class: "hint" }, text("may_close")),
  ].filter(Boolean);
}
