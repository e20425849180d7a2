/** Server-sent events from a POST, which EventSource cannot make. */

import { interruption, send } from "./client.js";

/**
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<{ name: string, data: any }>}
 */
export async function* events(path, body, signal) {
  const response = await send(path, { body, signal });
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { done, value } = await reader.read().catch(() => Promise.reject(interruption(signal)));
    if (done) return;
    const frames = (unfinished + value).split("\n\n");
    unfinished = frames.pop() ?? "";
    for (const frame of frames) {
      const data = field(frame, "data");
      if (data) yield { name: field(frame, "event"), data: JSON.parse(data) };
    }
  }
}

/** @param {string} frame @param {string} name */
function field(frame, name) {
  const line = frame.split("\n").find((line) => line.startsWith(`${name}:`));
  return line?.slice(name.length + 1).trim() ?? "";
}
