// Requests to the workbench.

import { t } from "./i18n.js";

/** `status` is 0 when the server could not be reached. `details` is the rest of its answer. */
export class ApiError extends Error {
  constructor(message, status, details) {
    super(message);
    Object.assign(this, { status, details });
  }
}

const PATIENCE_MS = 30_000;
/** The store words its errors in English only, so they get a lead-in. */
const STORE_FAILED = 507;
let token = "";

export const pathOf = (...parts) => `/${parts.map(encodeURIComponent).join("/")}`;

export function get(path, query, options) {
  return request(query ? `${path}?${new URLSearchParams(query)}` : path, options);
}

/** A restarted server has a new token, so a refused request is sent once more with that one. */
export async function post(path, body, options) {
  const send = () => {
    const headers = { "Content-Type": "application/json", "X-Midashi-Token": token };
    return request(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
  };
  if (!token) await fetchToken();
  try {
    return await send();
  } catch (error) {
    if (error.status !== 403) throw error;
    await fetchToken();
    return send();
  }
}

export async function fetchToken() {
  ({ token } = await get("/api/token"));
}

async function request(url, options) {
  let response, text;
  try {
    response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
    text = await response.text();
  } catch {
    throw new ApiError(t("The workbench cannot be reached."), 0);
  }
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const content = isJson ? JSON.parse(text) : text;
  if (response.ok) return content;
  const cause = isJson ? content.error : text;
  const message =
    response.status === STORE_FAILED
      ? t("The workbench has trouble with its disk or a file. {cause}", { cause })
      : cause;
  throw new ApiError(message, response.status, content);
}
