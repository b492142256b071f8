// Reloads the tab once its viewer has signed out, been revoked or given way to someone else.
// The server closes the tab's websocket then, and Streamlit alone would go on showing the screen.

const RETRY_MS = 1000;

/** Empty if nobody is signed in. Waits for a server that is away. */
async function currentViewer() {
  for (;;) {
    const response = await fetch("/api/viewer").catch(() => null);
    if (response?.ok) return response.text();
    if (response?.status === 403) return "";
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

const firstViewer = currentViewer();

async function leaveIfSignedOut() {
  const viewer = await currentViewer();
  if (viewer && viewer === (await firstViewer)) return;
  document.body.hidden = true;
  location.reload();
}

window.WebSocket = class extends WebSocket {
  constructor(...parameters) {
    super(...parameters);
    this.addEventListener("close", leaveIfSignedOut);
  }
};

// Back may bring a screen out of the browser's cache, with no request.
addEventListener("pageshow", (event) => event.persisted && leaveIfSignedOut());
