/** An answer as it streams in, and as the server stores one that was cut off. */

import { ApiError, connection, interruption, json, pause } from "../api/client.js";
import { events } from "../api/events.js";

/** @import { Exchange } from "./turn.js" */

const FIRST_PAUSE = 100;
const LONGEST_PAUSE = 2000;
const PATIENCE = 30_000; // for the server to notice a hang-up, and to check what it had sent

/** @param {string} question @param {Exchange["mode"]} mode @returns {Exchange} */
export function blankTurn(question, mode) {
  return {
    question,
    answer: "",
    mode,
    grade: "answer",
    steps: [],
    nearest: null,
    short_answer: null,
    computation: null,
    citations: [],
    unsupported: [],
    notices: [],
  };
}

/** Ask, and fill the turn in. Yields the id of its conversation, if it has one, at each change.
 * @param {object} body @param {Exchange} turn @param {AbortSignal} signal
 * @returns {AsyncGenerator<string>} */
export async function* receive(body, turn, signal) {
  let id = "";
  for await (const { name, data } of events("/chat/ask", { ...body, stream: true }, signal)) {
    if (name === "error") throw new ApiError(data.status, data.code, data.detail);
    if (name === "text") turn.answer += data.text;
    else if (name === "reset") turn.answer = "";
    else if (name === "step") turn.steps = [...(turn.steps ?? []), data];
    else Object.assign(turn, data); // the other events each bring some fields of the reply
    if (name === "done") return;
    if (name === "sources") id = data.conversation_id ?? "";
    yield id;
  }
  throw interruption(signal);
}

/** Wait for the turn that the server checks and stores once its client has hung up.
 * @param {string} id the conversation's @param {string} question
 * @param {number} earlier how many turns were stored before it was asked
 * @returns {Promise<{ turn: Api.Turn, total: number } | null>} null if none comes */
export async function storedTurn(id, question, earlier) {
  const deadline = Date.now() + PATIENCE;
  for (let wait = FIRST_PAUSE; Date.now() < deadline; wait = Math.min(2 * wait, LONGEST_PAUSE)) {
    await pause(wait);
    /** @type {Api.Transcript} */
    const { turns } = await json(`/conversations/${id}`);
    const turn = turns.slice(earlier).find((each) => each.question === question);
    if (turn) return { turn, total: turns.length };
  }
  return null;
}

/** @param {unknown} error */
export function isOffline(error) {
  return error instanceof ApiError && error.code === "offline";
}

export function reconnection() {
  return new Promise((resolve) => connection.addEventListener("online", resolve, { once: true }));
}
