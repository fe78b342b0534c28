// What a tab keeps over a reload. The path holds the token, so another editor on the same port starts afresh.

/**
 * @template T
 * @param {string} name
 * @param {() => T} current is asked when the page goes
 * @returns {T | undefined} what it gave the last time
 */
export function remembered(name, current) {
  const key = location.pathname + name;
  const keep = () => {
    sessionStorage.removeItem(key); // so that nothing older is left if there is no room
    sessionStorage.setItem(key, JSON.stringify([current()]));
  };
  addEventListener("pagehide", keep);
  document.addEventListener("visibilitychange", keep); // a hidden tab may be discarded without a word
  return JSON.parse(sessionStorage.getItem(key) ?? "[]")[0] ?? undefined;
}
