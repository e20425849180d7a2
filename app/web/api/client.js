/** Requests to the API. Every failure becomes an ApiError. */

import { queryString } from "../routes.js";
import { Stored } from "../storage.js";

/** @import { Query } from "../routes.js" */
/** @typedef {{ method?: string, query?: Query, body?: object, signal?: AbortSignal }} Options */

const BASE = "api/v1"; // relative, so that the page works under a proxy's path prefix

const tabKey = new Stored("sessionStorage", "key", "");
const deviceKey = new Stored("localStorage", "key", "");

/** Announces `unauthorized` with the reply's code, and `offline`, and `online` once the server answers again. */
export const connection = new EventTarget();

export class ApiError extends Error {
  /** @param {number} status 0 if there was no reply @param {string} code @param {string} detail */
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** @param {string} key @param {boolean} [remember] keep it after the tab is closed */
export function useKey(key, remember = false) {
  tabKey.value = key;
  deviceKey.value = remember ? key : "";
}

/** @returns {Record<string, string>} */
function authorization() {
  const key = tabKey.value || deviceKey.value;
  return key ? { Authorization: `Bearer ${key}` } : {};
}

/** What to throw for a request or a stream that broke off. @param {AbortSignal} [signal] */
export function interruption(signal) {
  if (signal?.aborted) return signal.reason;
  connection.dispatchEvent(new Event("offline"));
  return new ApiError(0, "offline", "");
}

/** @param {unknown} error */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/** Whether the key was missing or refused, which the sign-in form reports. @param {unknown} error */
export function isUnauthorized(error) {
  return error instanceof ApiError && error.status === 401;
}

/** Whether an address names nothing, or is malformed.
 * @param {unknown} error @returns {error is ApiError} */
export function isAbsent(error) {
  return error instanceof ApiError && [404, 422].includes(error.status);
}

/** @param {number} status @param {string} body */
function refusal(status, body) {
  let error = new ApiError(
    status,
    status === 413 ? "file_too_large" : "server_error",
    `HTTP ${status}`,
  );
  try {
    const { code, detail } = JSON.parse(body);
    if (typeof code === "string") error = new ApiError(status, code, String(detail));
  } catch {
    // A proxy's own error page.
  }
  if (status === 401)
    connection.dispatchEvent(new CustomEvent("unauthorized", { detail: error.code }));
  return error;
}

/** @param {string} path @param {Options} [options] */
export async function send(path, { method, query = {}, body, signal } = {}) {
  const response = await fetch(BASE + path + queryString(query), {
    method: method ?? (body ? "POST" : "GET"),
    headers: { ...authorization(), ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => Promise.reject(interruption(signal)));
  if (!response.ok) throw refusal(response.status, await response.text().catch(() => ""));
  return response;
}

/** @template T @param {string} path @param {Options} [options] @returns {Promise<T>} */
export async function json(path, options) {
  const response = await send(path, options);
  return response.json().catch(() => Promise.reject(interruption(options?.signal)));
}

/** Pictures and downloads come this way, since a plain link cannot carry the key.
 * @param {string} path @param {Options} [options] */
export async function blob(path, options) {
  const response = await send(path, options);
  return response.blob().catch(() => Promise.reject(interruption(options?.signal)));
}

/**
 * Send a file, through XMLHttpRequest because fetch cannot report an upload's progress.
 * @param {"POST" | "PUT"} method
 * @param {string} path
 * @param {Record<string, string | File>} fields
 * @param {(fraction: number) => void} [onProgress]
 * @returns {Promise<{ status: number, doc: Api.Document }>}
 */
export function upload(method, path, fields, onProgress) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, `${BASE}${path}?wait=none`);
    for (const header of Object.entries(authorization())) request.setRequestHeader(...header);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onerror = () => reject(interruption());
    request.onload = () => {
      const { status, responseText } = request;
      const isJson = request.getResponseHeader("Content-Type") === "application/json";
      if (status < 300 && isJson) resolve({ status, doc: JSON.parse(responseText) });
      else reject(refusal(status, responseText));
    };
    request.send(form);
  });
}

/** @param {number} milliseconds @param {AbortSignal} [signal] @returns {Promise<void>} */
export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    setTimeout(() => (signal?.aborted ? reject(signal.reason) : resolve()), milliseconds);
  });
}
