// The page for a study that brings no presenter.

export async function defaultPresenter(stage) {
  const { el, design, response } = stage;
  const files = Object.entries(design).filter(([, value]) => stage.hasMedia(value));
  const stimuli = await Promise.all(
    files.map(async ([field, name]) =>
      // The file's name could give the answer away.
      Object.assign(await stage.media(name), {
        alt: field,
        ariaLabel: field,
        controls: true,
      }),
    ),
  );
  stage.show(
    stimuli.length > 0
      ? el("div", { class: "stimuli" }, stimuli)
      : !speaksForItself(response, design) && listFields(el, design),
  );
  // Where the browser refuses, the person presses play.
  if (stimuli.length === 1) stimuli[0].play?.().catch(() => {});
  return stage.ask();
}

/** Without a prompt, only options that were filled in from the design say what the trial is. */
function speaksForItself({ prompt, options = [], items }, design) {
  const isFilledIn = ({ value, label }) =>
    label !== `${value}` && Object.values(design).some((field) => label.includes(field));
  return Boolean(prompt || items) || options.some(isFilledIn);
}

function listFields(el, design) {
  const entry = ([field, value]) =>
    el(
      "div",
      {},
      el("dt", { class: "caption" }, field.replaceAll("_", " ")),
      el("dd", {}, [value].flat().join(", ")),
    );
  return el("dl", { class: "design" }, Object.entries(design).map(entry));
}
