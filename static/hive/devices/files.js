// Files, for the app's frame, which has no network: uploads what people choose, and fetches what the screen shows.

// Well within the hour for which the server keeps a file that nothing holds.
const REMEMBERED_MS = 10 * 60 * 1000;
const MOST_AT_ONCE = 30;
const MOST_FOR_A_PRESS = 5;
const REVOKE_MS = 60000;

const say = (message, values) => interpolate(message, values, true);

function save(name, bytes) {
  const link = document.createElement("a");
  // Without this type, a blob's address could be opened as a page of this site.
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_MS);
}

export default class Files {
  constructor({ setup, granted, tab, toFrame }) {
    Object.assign(this, { setup, granted, tab, toFrame });
    /** So that a form which is refused and sent again does not upload again. */
    this.uploaded = new Map();
    this.turn = Promise.resolve();
    this.allowance = 0;
    this.calls = {
      "file.download": ({ name, text }) => this.spend(() => save(name, text)),
      "file.print": () => this.spend(() => toFrame({ type: "print" })),
    };
  }

  hear({ kind }) {
    if (kind === "act") this.allowance = MOST_FOR_A_PRESS;
  }

  /** So that no app can fill a disk, or hold a page with dialogs, by itself. */
  spend(act) {
    if (!this.allowance) throw { code: "forbidden", message: gettext("Press a button to download or print.") };
    this.allowance -= 1;
    act();
    return {};
  }

  fromFrame({ type, event, id, name }) {
    if (type === "upload") this.turn = this.turn.then(() => this.act(event));
    else if (type === "picture") this.read(id, true).then((blob) => this.toFrame({ type: "picture", id, blob }));
    else if (type === "save") this.saveUpload(id, name);
  }

  address(id = "", view = false) {
    const { address, persona } = this.setup.files;
    return `${address}${encodeURIComponent(id)}?${new URLSearchParams({ ...persona, ...(view && { view: "" }) })}`;
  }

  /** @returns nothing, if it cannot be had */
  async read(id, view) {
    const inAscii = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
    const page = JSON.stringify(this.tab.state?.watching ?? {}).replace(/[^ -~]/g, inAscii);
    try {
      const response = await fetch(this.address(id, view), { headers: { "Waggle-Page": page } });
      return response.ok ? await response.blob() : undefined;
    } catch {
      return undefined;
    }
  }

  async saveUpload(id, name) {
    const blob = await this.read(id, false);
    if (blob) save(name, blob);
    else
      this.tab.push({ kind: "notice", message: gettext("That file could not be fetched. It may have been removed.") });
  }

  /** Passes on the use of a control, with a FileHoney or an `{error}` in place of each chosen file. */
  async act(event) {
    const fields = event.fields.filter(({ type }) => type === "file");
    const chosen = fields.flatMap((field) => field.value.splice(0).map((file) => ({ field, file })));
    const refusal = this.refusal(chosen.map(({ file }) => file));
    for (const { field, file } of chosen) {
      field.value.push(refusal ? { error: refusal } : await this.uploadOnce(file));
      if (field.value.at(-1).error) break;
    }
    this.toFrame({ type: "uploading" });
    this.tab.acts += 1;
    this.tab.push({ ...event, kind: "act" });
  }

  /** What can be told before anything is sent. The server decides again. */
  refusal(files) {
    const { megabytes: limit } = this.granted;
    const name = files.find(({ size }) => size > limit * 1e6)?.name;
    if (name) {
      return say(gettext("“%(name)s” is too large: the limit is %(limit)s MB. Choose a smaller file."), {
        name,
        limit,
      });
    }
    return files.length > MOST_AT_ONCE && say(gettext("Choose at most %(n)s files at a time."), { n: MOST_AT_ONCE });
  }

  async uploadOnce(file) {
    const key = JSON.stringify([file.name, file.size, file.lastModified]);
    const known = this.uploaded.get(key);
    if (known && Date.now() - known.at < REMEMBERED_MS) return known.honey;
    const honey = await this.upload(file);
    if (!honey.error) this.uploaded.set(key, { honey, at: Date.now() });
    return honey;
  }

  /** Unlike `fetch`, XMLHttpRequest tells how far an upload has got. */
  upload(file) {
    const { name } = file;
    const tell = (percent) =>
      this.toFrame({ type: "uploading", message: say(gettext("Uploading “%(name)s”…"), { name }), percent });
    const body = new FormData();
    body.set("name", name);
    body.set("file", file, "file");
    tell(0);
    return new Promise((resolve) => {
      const request = new XMLHttpRequest();
      request.open("POST", this.address());
      request.responseType = "json";
      request.setRequestHeader("X-CSRFToken", this.setup.files.token);
      request.upload.onprogress = ({ loaded, total }) => tell(Math.round((100 * loaded) / total));
      request.onloadend = () => {
        if (request.status === 201) resolve(request.response);
        else resolve({ error: request.response?.error ?? say(failure(request.status), { name }) });
      };
      request.send(body);
    });
  }
}

/** For an answer that came from the site's entrance or a proxy, or for none. */
function failure(status) {
  if (status === 413) return gettext("“%(name)s” is more than this site takes at once. Choose a smaller file.");
  if (status === 429 || status === 503)
    return gettext("“%(name)s” could not be uploaded just now. Wait a minute, and try again.");
  return status === 403 || status === 404
    ? gettext("“%(name)s” could not be uploaded. Reload the page, and choose it again.")
    : gettext("“%(name)s” could not be uploaded. Check your connection, and try again.");
}
