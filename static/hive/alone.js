// Takes the place of connection.js in an app that was exported as one file. Its feeds are as they were then.

export class Connection {
  constructor(setup, on) {
    this.feeds = setup.feeds;
    this.on = on;
  }

  send({ type, id, asked }) {
    const error = gettext("That needs a server, and this copy of the app has none.");
    const message = type === "page" ? { kind: "answered", asked } : { kind: "reply", id, error };
    queueMicrotask(() => this.on.update({ feeds: this.feeds, messages: [message] }));
  }

  report() {}
}
