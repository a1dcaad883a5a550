// Calls to the server, and the token that they carry.

const TOKEN_KEY = "hoseline.token";
const TIMEOUT_MS = 8000;

class ApiError extends Error {
  /**
   * @param {number} status 0 if no answer came
   * @param {string} sentence
   */
  constructor(status, sentence) {
    super(sentence);
    this.status = status;
  }
}

/** @param {unknown} error */
export function statusOf(error) {
  return error instanceof ApiError ? error.status : null;
}

/** @param {unknown} error */
export function sentenceOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

/** Held here too, so that a login in another tab does not change whose orders this one gives. */
let token = localStorage.getItem(TOKEN_KEY);

export function currentToken() {
  return token;
}

/** @param {string} value */
export function keepToken(value) {
  token = value;
  localStorage.setItem(TOKEN_KEY, value);
}

export function logOut() {
  localStorage.removeItem(TOKEN_KEY);
  location.reload();
}

/**
 * @template T
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path under /api/v1
 * @param {unknown} [body] a Blob is sent as it is, and anything else as JSON
 * @param {{bearer?: string | null, timeoutMs?: number}} [options]
 * @returns {Promise<T>}
 */
export async function call(method, path, body, { bearer = token, timeoutMs = TIMEOUT_MS } = {}) {
  const headers = new Headers({ Authorization: `Bearer ${bearer}` });
  const isFile = body instanceof Blob;
  if (body !== undefined) headers.set("Content-Type", isFile ? "application/octet-stream" : "application/json");
  const signal = AbortSignal.timeout(timeoutMs);
  const request = { method, headers, body: isFile ? body : JSON.stringify(body), signal };
  const response = await fetch(`/api/v1/${path}`, request).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  if (response && !response.ok) {
    throw new ApiError(response.status, answer?.error ?? `the server answered ${response.status}`);
  }
  if (answer === undefined) throw new ApiError(0, "the server did not answer");
  return answer;
}
