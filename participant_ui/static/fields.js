// The form control for each kind of response.
// Each gives its element and `read()`, which returns `{value}`, `{problem}`, or `{}` if unanswered.

import { isShortScale, scaleEnds, scalePoints } from "./buttons.js";
import { el } from "./dom.js";
import { text } from "./wording.js";

/** `draft` is an earlier `read().draft`; `id` prefixes the ids of the prompt and the problem. */
export function field(question, id, draft) {
  const named = { "aria-labelledby": `${id}-prompt`, "aria-describedby": `${id}-problem` };
  if (question.kind === "choice" || isShortScale(question))
    return radios(question, id, named, draft);
  if (question.kind === "slider" || question.kind === "rating")
    return slider(question, named, draft);
  if (question.kind === "text") return freeText(question, named, draft);
  return typedNumber(question, id, named, draft);
}

function radios(question, name, named, draft) {
  const isScale = question.kind === "rating";
  const options = isScale ? scalePoints(question) : question.options;
  const inputs = options.map(({ value }) =>
    el("input", { type: "radio", name, checked: value === draft }),
  );
  const labels = options.map(({ label }, i) =>
    el("label", { class: "option" }, inputs[i], el("span", {}, label)),
  );
  return {
    element: el(
      "div",
      { role: "radiogroup", ...named },
      el("div", { class: isScale ? "scale" : "stack" }, labels),
      isScale && scaleEnds(question.labels),
    ),
    read() {
      const value = options.find((_, i) => inputs[i].checked)?.value;
      return { value, draft: value };
    },
  };
}

function slider({ kind, min, max, labels }, named, draft) {
  const whole = kind === "rating";
  const decimals = whole ? 0 : Math.max(0, 2 - Math.floor(Math.log10(max - min)));
  const input = el("input", { type: "range", min, max, step: whole ? 1 : "any", ...named });
  const readout = el("span", { class: "readout", "aria-hidden": "true" }, text("slider_hint"));
  const ends = scaleEnds(labels?.length ? labels : [`${min}`, `${max}`]);
  // The handle appears at the first touch, so that its starting place is nobody's answer.
  const element = el("div", { class: "slider untouched" }, readout, input, ends);
  let value;

  function touch() {
    value = Math.min(max, Math.max(min, Number(input.valueAsNumber.toFixed(decimals))));
    element.classList.remove("untouched");
    readout.textContent = value;
  }
  input.addEventListener("input", touch);
  input.addEventListener("click", touch);
  if (draft !== undefined) {
    input.value = draft;
    touch();
  }
  return { element, read: () => ({ value, draft: value }) };
}

function freeText({ max_length, unaided }, named, draft) {
  const noHelp = { spellcheck: "false", autocorrect: "off", autocapitalize: "none" };
  const attributes = { rows: 3, maxlength: max_length ?? 1000, ...named, ...(unaided && noHelp) };
  const input = el("textarea", attributes, draft);
  return {
    element: input,
    read: () => ({ value: input.value.trim() || undefined, draft: input.value }),
  };
}

/** A number as Arabic, Persian and East Asian keyboards type it. */
function inAscii(typed) {
  return typed
    .normalize("NFKC")
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => digit.charCodeAt(0) % 16)
    .replace("\u066b", ".")
    .replace("−", "-");
}

function typedNumber(question, id, named, draft) {
  const { kind, min, max } = question;
  const range = `${min == null ? "" : "_min"}${max == null ? "" : "_max"}`;
  const hint = text(kind === "count" ? "enter_count" : `enter_number${range}`, { min, max });
  // Phones' number pads have no minus sign.
  const pad = kind === "count" ? "numeric" : "decimal";
  const input = el("input", {
    ...named,
    type: "text",
    inputmode: min != null && min >= 0 ? pad : null,
    value: draft,
    "aria-describedby": `${id}-hint ${id}-problem`,
  });
  return {
    element: el("div", {}, input, el("p", { id: `${id}-hint`, class: "hint" }, hint)),
    read() {
      const draft = input.value;
      const typed = inAscii(draft).trim();
      if (typed === "") return { draft };
      // "1,250" is over a thousand in some countries and just over one in others.
      if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(typed))
        return { draft, problem: text("ambiguous_comma") };
      const value = /^[+-]?[\d.,]+$/.test(typed) ? Number(typed.replace(",", ".")) : NaN;
      const isNumber = kind === "count" ? Number.isInteger(value) : Number.isFinite(value);
      const fits = isNumber && value >= (min ?? -Infinity) && value <= (max ?? Infinity);
      return fits ? { draft, value } : { draft, problem: text("not_in_range") };
    },
  };
}
