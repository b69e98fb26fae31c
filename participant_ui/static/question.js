// From a response's description to the controls that ask for it.

import { answerButtons, isShortScale } from "./buttons.js";
import { el } from "./dom.js";
import { answerForm } from "./form.js";
import { text } from "./wording.js";

/**
 * Calls `onAnswer(value, event)`. `shuffled(list, ...keys)` orders whatever asks to be shuffled,
 * and `drafts` keeps a half-filled form.
 */
export function controlsFor(description, onAnswer, { shuffled, drafts, signal }) {
  const arrange = (question, name) =>
    question.shuffle && question.options
      ? { ...question, name, options: shuffled(question.options, "options", name) }
      : { ...question, name };

  if (description.kind === "form") {
    const questions = description.questions.map(({ name, required, response }) => ({
      ...arrange(response, name),
      prompt: response.prompt || name,
      optional: !required,
      aside: !required && text("optional"),
    }));
    return answerForm(questions, onAnswer, drafts);
  }

  if (description.kind === "items") {
    const { items, prompt, shuffle } = description;
    const promptsDiffer =
      new Set(items.map(({ response }) => response.prompt)).size === items.length;
    const questions = (shuffle ? shuffled(items, "items") : items).map(({ item, response }) => ({
      ...arrange(response, item),
      prompt:
        (promptsDiffer && response.prompt) || [item, response.prompt].filter(Boolean).join("\n"),
    }));
    const form = answerForm(questions, onAnswer, drafts);
    return el("div", {}, prompt && el("p", { class: "prompt" }, prompt), form);
  }

  const question = arrange(description, "answer");
  if (question.kind === "choice" || isShortScale(question)) {
    return answerButtons(question, onAnswer, signal);
  }
  return answerForm([question], ({ answer }, event) => onAnswer(answer ?? null, event), drafts);
}
