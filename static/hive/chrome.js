// Waggle's own furniture around an app: the connection state, notifications, and the question before an outside link.

const byId = (id) => document.getElementById(id);

export function showStatus(text) {
  byId("status").textContent = text;
}

export function showFailure(text) {
  byId("loading").hidden = false;
  byId("loading").textContent = text;
}

export function showApp() {
  byId("loading").hidden = true;
}

/** The page's language, with the browser's own region where it has one for that language. */
function dateLanguages() {
  const { lang } = document.documentElement;
  return [...navigator.languages.filter((tag) => tag.startsWith(`${lang}-`)), lang];
}

const isLater = ([version, index], [seenVersion, seenIndex]) =>
  version > seenVersion || (version === seenVersion && index > seenIndex);

export class Notifications {
  constructor({ hive, user }) {
    this.key = `waggle-seen-${hive}-${user.id}`;
    this.latest = [0, 0];
  }

  /** @returns whether this browser has never shown it before */
  add({ id, message, at }) {
    if (!isLater(id, this.latest)) return false;
    this.latest = id;
    const item = document.createElement("li");
    const time = document.createElement("small");
    time.textContent = new Date(at).toLocaleString(dateLanguages(), { dateStyle: "medium", timeStyle: "short" });
    item.append(message, time);
    byId("notification-list").prepend(item);
    byId("notifications").hidden = false;
    byId("notification-count").textContent = byId("notification-list").children.length;
    if (!isLater(id, JSON.parse(localStorage.getItem(this.key) ?? "[0, 0]"))) return false;
    localStorage.setItem(this.key, JSON.stringify(id));
    return true;
  }
}

export function followLink(href, { signIn }) {
  if (href === "#signin" && signIn) {
    location.assign(`${signIn}?next=${encodeURIComponent(location.pathname + location.search)}`);
  } else if (/^(https?:\/\/|mailto:|tel:)/i.test(href) && URL.canParse(href)) {
    const link = byId("outside-link");
    link.href = href;
    byId("outside-address").textContent = link.href;
    byId("outside").showModal();
    link.onclick = () => byId("outside").close();
  }
}

export const WORDS = {
  failed: () => gettext("This app could not start. Reload the page to try again."),
  broken: () => gettext("This app cannot draw its page just now. Reload it, or tell its owner."),
};
