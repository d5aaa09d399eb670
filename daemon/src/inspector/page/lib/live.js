// Follows the daemon's events. `EventSource` cannot send a token, so this reads the stream itself.

import { request } from "./api.js";

const RETRY_MS = 3000;
/** The daemon sends something every 3 seconds. One that is suspended keeps the stream open. */
const LONGEST_SILENCE_MS = 8000;

/**
 * Calls `onChange` when the store has changed, and at each heartbeat, since code, project files and
 * settings change unannounced. It goes on until `signal` says stop. A hidden tab lets go of its stream,
 * because a browser keeps only six connections to one address.
 * @param {(isCertain: boolean) => void} onChange
 * @param {(isLive: boolean) => void} onState
 * @param {AbortSignal} signal
 */
export async function follow(onChange, onState, signal) {
  while (!signal.aborted) {
    const attempt = new AbortController();
    const stop = () => attempt.abort();
    document.addEventListener("visibilitychange", stop, { signal: attempt.signal });
    signal.addEventListener("abort", stop, { signal: attempt.signal });
    if (!document.hidden) {
      await read(attempt.signal, (isEvent) => {
        onState(true);
        onChange(isEvent);
      });
      if (!attempt.signal.aborted) {
        onState(false);
        setTimeout(stop, RETRY_MS);
      }
    }
    if (!attempt.signal.aborted)
      await new Promise((resume) => attempt.signal.addEventListener("abort", resume));
  }
}

/**
 * Returns when the stream ends or falls silent.
 * @param {AbortSignal} signal
 * @param {(isEvent: boolean) => void} onSign
 */
async function read(signal, onSign) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), LONGEST_SILENCE_MS);
  let timer = watch();
  try {
    const { body } = await request("/v1/events", {
      signal: AbortSignal.any([signal, silence.signal]),
    });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let text; (text = (await reader?.read())?.value);) {
      clearTimeout(timer);
      timer = watch();
      onSign(text.includes("event:"));
    }
  } catch {
    // The caller shows that the page is offline, and tries again.
  }
  clearTimeout(timer);
}
