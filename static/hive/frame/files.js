// The frame's half of files. It has no network, so it asks the shell (devices/files.js) for each picture's bytes.

const RETRY_MS = 10000;
const MOST_SPARE = 50;

const toShell = (message) => parent.postMessage(message, "*");

/** By file: a promise of its address, or of nothing if it could not be had. The one last used comes last. */
const addresses = new Map();
const awaited = new Map();
/** The file that each `img` is meant to show. */
const meant = new Map();

function addressOf(id) {
  const address = addresses.get(id) ?? new Promise((resolve) => awaited.set(id, resolve));
  if (!addresses.delete(id)) toShell({ type: "picture", id });
  addresses.set(id, address);
  return address;
}

async function load(image) {
  const id = meant.get(image);
  nearby.unobserve(image);
  const address = id && (await addressOf(id));
  if (!id || meant.get(image) !== id) return;
  if (address) image.src = address;
  else setTimeout(() => meant.has(image) && nearby.observe(image), RETRY_MS);
}

const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) load(target);
  },
  { root: document, rootMargin: "100%" },
);

function forgetSpare() {
  const shown = new Set(meant.values());
  for (const id of [...addresses.keys()].filter((id) => !shown.has(id) && !awaited.has(id)).slice(0, -MOST_SPARE)) {
    addresses.get(id).then(URL.revokeObjectURL);
    addresses.delete(id);
  }
}

/** Call it after each redraw, which may have given an `img` to another file. */
export function showPictures(root) {
  for (const [image, id] of meant) {
    if (image.isConnected && image.dataset.file === id) continue;
    meant.delete(image);
    nearby.unobserve(image);
    if (image.src.startsWith("blob:")) image.removeAttribute("src");
  }
  for (const image of root.querySelectorAll("img[data-file]")) {
    if (meant.has(image)) continue;
    meant.set(image, image.dataset.file);
    if (addresses.has(image.dataset.file)) load(image);
    else nearby.observe(image);
  }
  if (addresses.size > MOST_SPARE) forgetSpare();
}

export const hasFiles = ({ fields = [] }) => fields.some(({ type, value }) => type === "file" && value.length);

export function saveFile({ dataset }) {
  toShell({ type: "save", id: dataset.file, name: dataset.fileName });
}

/** What the shell may say, by its `type`. */
export const FILE_MESSAGES = {
  picture({ id, blob }) {
    awaited.get(id)?.(blob && URL.createObjectURL(blob));
    awaited.delete(id);
    if (!blob) addresses.delete(id);
  },

  /** With no message, it is over. */
  uploading({ message, percent }) {
    document.getElementById("uploading")?.remove();
    if (!message) return;
    const line = Object.assign(document.createElement("p"), { id: "uploading" });
    line.append(message, Object.assign(document.createElement("progress"), { max: 100, value: percent }));
    document.body.append(line);
  },

  /** The frame prints itself, since the page around it would print only the part that is in sight. */
  async print() {
    // The redraw that goes with this request is just behind it.
    await new Promise((resolve) => setTimeout(resolve, 100));
    await Promise.allSettled([...meant.keys()].map((image) => load(image).then(() => image.decode())));
    window.print();
  },
};
