/** Answers go on when their conversation is out of view, and the user is told how they end. */

import { isUnauthorized } from "../api/client.js";
import { iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { note, toasts } from "../ui/feedback.js";
import { t } from "../words/language.js";

/** @import { Conversation } from "./conversation.js" */

const NEWS_TIME = 9000; // of an answer; that of a failure stays until it is opened or closed

/** Those being answered, and those whose answer or failure has not been seen. Each has a name
 * for its address, since one that failed at its first question has no id.
 * @type {Map<Conversation, { name: string, news?: HTMLElement }>} */
const followed = new Map();
/** @type {Conversation | null} */
let inView = null;
let asked = 0;

/** Announces `change` when a conversation is stored, and when `stateOf` one changes. */
export const activity = new EventTarget();

/** @param {Conversation} conversation @param {string} question @param {object} options */
export async function askIn(conversation, question, options) {
  const name = `question-${++asked}`;
  const onStored = () => {
    if (!conversation.id) return;
    conversation.removeEventListener("change", onStored);
    announce();
  };
  followed.set(conversation, { name });
  conversation.addEventListener("change", onStored);
  await conversation.ask(question, options);
  conversation.removeEventListener("change", onStored);
  if (conversation === inView || !followed.has(conversation)) followed.delete(conversation);
  else followed.set(conversation, { name, news: tell(conversation, name, question) });
  announce();
}

/** @param {string} address a conversation's id, or its name here */
export function findFollowed(address) {
  return [...followed].find(([{ id }, { name }]) => address && [id, name].includes(address))?.[0];
}

/** @param {string} id */
export function stateOf(id) {
  const conversation = findFollowed(id);
  if (!conversation) return null;
  if (conversation.isBusy) return "answering";
  return conversation.unanswered ? "failed" : "answered";
}

/** The conversation is in view until the signal aborts.
 * @param {Conversation} conversation @param {AbortSignal} signal */
export function markInView(conversation, signal) {
  inView = conversation;
  signal.addEventListener("abort", () => (inView = null));
  if (!conversation.isBusy) unfollow(conversation);
}

/** End any answer in a conversation that has been deleted. @param {string} id */
export function abandon(id) {
  const conversation = findFollowed(id);
  conversation?.stop();
  if (conversation) unfollow(conversation);
}

/** @param {Conversation} conversation */
function unfollow(conversation) {
  followed.get(conversation)?.news?.remove();
  followed.delete(conversation);
}

function announce() {
  activity.dispatchEvent(new Event("change"));
}

/** @param {Conversation} conversation @param {string} name @param {string} question */
function tell({ id, unanswered }, name, question) {
  if (isUnauthorized(unanswered?.error)) return undefined;
  const news = note(
    unanswered ? "error" : "good",
    h("strong", {}, unanswered ? t.ask.states.failed : t.ask.states.answered),
    h("a", { href: `#/ask/${id || name}` }, question),
  );
  news.classList.add("answer-news");
  news.append(iconButton("close", t.close, () => news.remove()));
  if (!unanswered) setTimeout(() => news.matches(":focus-within") || news.remove(), NEWS_TIME);
  return toasts.appendChild(news);
}

// The server ends an answer when its client goes.
addEventListener("beforeunload", (event) => {
  if ([...followed.keys()].some((conversation) => conversation.isBusy)) event.preventDefault();
});
