// The browser's half of an app's permissions. The guest can reach only the devices that are loaded here.

/**
 * A device is the default export of devices/<permission>.js, a class that is given a Port. All its members are optional:
 * `calls` by System Bee, which may throw `{code, message}`; `hear(event)`, for all that the guest is about
 * to be told, which includes the server's messages; `replied(reply)`, for its answer; and `fromFrame(data)`.
 * @typedef {object} Port
 * @property {object} setup from the page
 * @property {object} granted what the bundle holds for this permission
 * @property {object} tab
 * @property {(message: object) => void} toFrame
 * @property {(name: string, value: any) => void} show adds a field to the screen's payload, and redraws
 */
const LOADERS = {
  voice: () => import("./devices/voice.js"),
  games: () => import("./devices/games.js"),
  storage: () => import("./devices/storage.js"),
  files: () => import("./devices/files.js"),
  email: () => import("./devices/email.js"),
};

export class Devices {
  constructor(tab) {
    this.tab = tab;
    this.all = [];
    this.shown = {};
  }

  async load(permissions, port) {
    const show = (name, value) => {
      this.shown[name] = value;
      this.tab.push({ kind: "devices" });
    };
    const make = async ([name, granted]) =>
      new (await LOADERS[name]()).default({ ...port, granted, tab: this.tab, show });
    const wanted = Object.entries(permissions).filter(([name]) => name in LOADERS);
    this.all = await Promise.all(wanted.map(make));
  }

  tell(method, value) {
    for (const device of this.all) device[method]?.(value);
  }

  async call({ alias, input, call }) {
    const outcome = await this.run(alias, input).then(
      (result) => ({ result }),
      (error) => {
        if (typeof error?.code === "string") return { error: { code: error.code, message: error.message } };
        console.error(error);
        return { error: { code: "failed", message: gettext("This browser could not do that.") } };
      },
    );
    if (call) this.tab.push({ kind: "result", call, ...outcome });
    else if (outcome.error) this.tab.push({ kind: "notice", message: outcome.error.message });
  }

  async run(alias, input) {
    const device = this.all.find(({ calls = {} }) => Object.hasOwn(calls, alias));
    if (!device) throw { code: "forbidden", message: gettext("This app has no permission to do that.") };
    return device.calls[alias](input);
  }
}
