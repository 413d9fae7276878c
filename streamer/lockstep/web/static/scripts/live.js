// Keeps the page's state up to date from the daemon's API.

const POLL_MS = 2000;

class NeedsToken extends Error {}

export function liveSource(state, changed) {
  let turn = 0, timer;

  async function get(path) {
    const token = sessionStorage.getItem("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(`api/${path}`, { headers, signal: AbortSignal.timeout(15000) });
    if (response.status === 401) throw new NeedsToken();
    if (!response.ok) throw new Error(`${response.status}`);
    return response.json();
  }

  async function fetchNews() {
    const monitors = await get("monitors");
    const status = monitors.find(({ name }) => name === state.wanted) ?? monitors[0];
    if (status.name === state.status?.name && status.revision === state.status.revision) return { monitors, status };
    const view = await get(`page/monitors/${encodeURIComponent(status.name)}`);
    return { monitors, status, ...view };
  }

  async function poll() {
    clearTimeout(timer);
    const mine = ++turn;
    let news;
    try {
      news = { ...(await fetchNews()), connection: "open" };
    } catch (error) {
      news = { connection: error instanceof NeedsToken ? "locked" : "lost" };
    }
    if (mine !== turn) return;
    if (news.connection !== "locked") timer = setTimeout(poll, POLL_MS);
    Object.assign(state, news);
    changed();
  }

  return { poll, momentOf: (id) => get(`page/moments/${encodeURIComponent(id)}`) };
}
