// The note above the card, which is for the experimenter rather than for participants.

import { el, replace } from "./dom.js";
import { button } from "./frame.js";
import { DEFAULTS, text } from "./wording.js";

const OWN_COMPUTER = ["localhost", "127.0.0.1", "[::1]"];

function showBanner(message, action) {
  const banner = document.querySelector("#banner");
  banner.hidden = false;
  replace(banner, el("span", {}, message), action);
}

/** With the `materials`, it also names the study's wording that no page uses. */
export function showPreviewBanner({ visit }, restart, materials) {
  const isUsed = (key) =>
    key in DEFAULTS ||
    key.startsWith("return_") ||
    key.replace(/^presenter\./, "") in materials.wording;
  const keys = materials && Object.keys(visit.wording).filter((key) => !isUsed(key));
  const unused = keys?.length > 0 && text("preview_unknown_wording", { keys: keys.join(", ") });
  showBanner(
    [text("preview"), " ", unused],
    visit.id === null && button(text("preview_restart"), restart, "quiet"),
  );
}

/** For an ending that is opened again. Anywhere else, it would let people take part twice. */
export function offerNewParticipant({ visit }, restart) {
  const isPlainLink = visit.id === null && !visit.pilot && !location.hash;
  if (isPlainLink && OWN_COMPUTER.includes(location.hostname)) {
    showBanner(text("remembered"), button(text("remembered_restart"), restart, "quiet"));
  }
}
