// Keeps the page fields that app.json lists under `keep`, for one person in one app. The kernel checks what comes back.

// The page state is no larger, so only values that a release has left behind can take the total past it.
const MOST_CHARACTERS = 65536;

export default class Storage {
  /** @param {import("../devices.js").Port} port */
  constructor({ tab, granted, setup }) {
    this.tab = tab;
    this.names = granted.keep;
    this.key = `waggle-kept-${setup.hive}-${setup.user.id}`;
    /** Each field as text, when it was last read or written. Only a change is written, so a misfit outlasts a visit. */
    this.known = this.texts(granted.initial);
    tab.events.unshift({ kind: "kept", fields: this.read() });
    addEventListener("storage", ({ key }) => {
      if (key === this.key) tab.push({ kind: "kept", fields: this.read() });
    });
  }

  texts(page) {
    return Object.fromEntries(this.names.map((name) => [name, JSON.stringify(page[name] ?? null)]));
  }

  /** With the fields that only another release keeps, which must outlast this one's writes. */
  read() {
    try {
      return { ...JSON.parse(localStorage.getItem(this.key)) };
    } catch {
      return {};
    }
  }

  hear({ kind, fields }) {
    if (kind === "kept") this.heard = fields;
  }

  replied({ state: { page } }) {
    const texts = this.texts(page);
    const came = (name) => texts[name] === JSON.stringify(this.heard?.[name]);
    const changed = this.names.filter((name) => texts[name] !== this.known[name] && !came(name));
    this.known = texts;
    this.heard = undefined;
    if (!changed.length) return;
    const current = (names) => Object.fromEntries(names.map((name) => [name, page[name] ?? null]));
    const text = JSON.stringify({ ...this.read(), ...current(changed) });
    this.write(text.length > MOST_CHARACTERS ? JSON.stringify(current(this.names)) : text);
  }

  write(text) {
    try {
      localStorage.setItem(this.key, text);
      this.failed = false;
    } catch {
      const message = gettext("This browser's storage is full or turned off, so your changes will go when you leave.");
      if (!this.failed) this.tab.push({ kind: "notice", message });
      this.failed = true;
    }
  }
}
