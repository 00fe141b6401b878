// Makes this page's microphone and connections follow its person's seat, which apps/runtime/calls/voice.py keeps.
//
// Every app shares this site's origin, and so the browser's permission. Waggle therefore asks for itself, each time
// that a person enters a room from outside, and connects to nobody before the answer. It asks again before an app
// turns on a microphone that the person turned off in the bar, or unmutes one with no press of theirs.

import { Bar } from "./voice/bar.js";
import { Line } from "./voice/line.js";
import { Microphone } from "./voice/microphone.js";
import { Peer } from "./voice/peer.js";

const LOOK_MS = 200;
const TRY_AGAIN_MS = 2000;
const SPEAKING_LASTS_MS = 600;
// As long as the server keeps a place.
const TIME_TO_RETURN_MS = 30000;

export default class Voice {
  /** @param {import("../devices.js").Port} port */
  constructor({ setup, tab, show }) {
    Object.assign(this, { tab, show, me: setup.user.id });
    this.address = `tab:${this.me}:${tab.connection.tab}`;
    // What outlasts a reload: the person's answer, and the address under which this tab may hold their seat.
    this.key = `waggle-voice-${setup.hive}-${this.me}`;
    const { answer = "", address, wasMuted } = JSON.parse(sessionStorage.getItem(this.key) ?? "{}");
    Object.assign(this, { answer, formerAddress: address, wasMuted });
    this.line = new Line(tab.connection);
    this.microphone = new Microphone(() => this.silence());
    this.peers = new Map();
    this.handles = new Set();
    this.spokeAt = new Map();
    this.bar = new Bar({
      leave: () => this.leave(),
      release: () => this.hangUp(),
      mute: () => {
        this.onlyListen();
        this.silence();
        this.follow();
      },
      unmute: () => this.line.send("__VoiceMute", { muted: false }),
      play: () => this.play(),
      move: () => {
        this.formerAddress = this.seat.tab;
        this.follow();
      },
    });
    this.calls = { "media.microphone": () => this.lend(), "media.release": (input) => this.takeBack(input) };
    setInterval(async () => {
      this.giveUpIfCutOff();
      await Promise.allSettled([...this.peers.values()].map((peer) => peer.listen()));
      this.draw();
    }, LOOK_MS);
  }

  get seats() {
    return this.tab.feeds.__voice ?? [];
  }

  get seat() {
    return this.seats.find(({ id }) => id === this.me);
  }

  get isHere() {
    return Boolean(this.seat) && [this.address, this.formerAddress].includes(this.seat.tab);
  }

  hear(event) {
    this.line.hear(event);
    if (event.kind === "feeds") this.follow();
    else if (event.kind === "signal") this.peers.get(event.lines.join())?.receive(event.data);
  }

  follow() {
    const { seat, isHere } = this;
    if (!isHere && this.wasHere !== false) this.hangUp();
    const entering = isHere && !this.wasHere;
    this.wasHere = isHere;
    if (isHere) {
      if (seat.tab === this.address) this.formerAddress = undefined;
      if (this.wasMuted && !seat.muted && this.answer === "speak" && !navigator.userActivation?.isActive) {
        this.onlyListen();
        this.getReady(false);
      }
      this.wasMuted = seat.muted;
      this.remember();
      if (entering || !seat.muted) this.getReady(entering);
      if (this.answer && (seat.tab !== this.address || seat.state !== "present")) this.arrive(seat.line);
      this.connect();
    }
    this.draw();
  }

  remember() {
    const { answer, wasMuted } = this;
    sessionStorage.setItem(this.key, JSON.stringify({ answer, address: this.seat?.tab, wasMuted }));
  }

  onlyListen() {
    this.answer = "listen";
    this.microphone.refuse("");
  }

  /** Gets the person's answer, and then the microphone. Someone who only listens is asked again when they unmute. */
  async getReady(entering) {
    if (this.preparing || this.silencing || this.leaving || this.microphone.state === "on") return;
    this.preparing = true;
    if (!this.answer || (this.answer === "listen" && !entering)) {
      const answer = await this.bar.ask({ mayListen: true });
      if (this.isHere) this.answer = answer || this.answer;
    }
    if (this.answer) {
      const opening = this.answer === "speak" ? this.microphone.open() : this.microphone.refuse("");
      this.follow();
      await opening;
    }
    this.preparing = false;
    if (!this.isHere) return;
    if (!this.answer) this.leave();
    else if (this.microphone.state === "refused") this.silence();
    this.follow();
  }

  async arrive(line) {
    if (this.arrivedFor === line) return;
    this.arrivedFor = line;
    if (!(await this.line.send("__VoiceArrive"))) return;
    setTimeout(() => {
      this.arrivedFor = undefined;
      this.follow();
    }, TRY_AGAIN_MS);
  }

  /** Tells the room that this page cannot speak. */
  async silence() {
    if (!this.isHere) return;
    this.silencing = true;
    await this.line.send("__VoiceMute", { muted: true });
    this.silencing = false;
  }

  connect() {
    const { seat, microphone } = this;
    const present = seat.tab === this.address && seat.state === "present" && this.answer ? this.seats : [];
    const others = present.filter(({ id, state }) => id !== this.me && state === "present");
    const wanted = new Map(others.map((other) => [[other.line, seat.line].join(), other]));
    this.disconnect((key) => !wanted.has(key));
    if (microphone.track) microphone.track.enabled = !seat.muted;
    for (const [key, other] of wanted) {
      if (!this.peers.has(key)) this.peers.set(key, this.newPeer(other));
      this.peers.get(key).speakThrough(microphone.track);
      // Their own page may have been modified to keep sending.
      this.peers.get(key).audio.muted = other.muted;
    }
  }

  newPeer({ id, line }) {
    const send = (signal) => this.line.send("__VoiceSignal", { to: id, line, data: JSON.stringify(signal) });
    return new Peer({
      id,
      send,
      dials: this.me < id,
      settings: () => this.line.settings(),
      audio: this.bar.newAudio(),
    });
  }

  disconnect(isMeant) {
    for (const key of [...this.peers.keys()].filter(isMeant)) {
      this.peers.get(key).close();
      this.peers.delete(key);
    }
  }

  /** It does not wait for the server, which may be out of reach. */
  async leave() {
    this.hangUp();
    if (!this.isHere) return;
    this.leaving = true;
    await this.line.send("__VoiceLeave");
    this.leaving = false;
  }

  hangUp() {
    this.disconnect(() => true);
    this.microphone.release();
    this.handles.clear();
    this.bar.dismiss();
    this.answer = "";
    this.formerAddress = undefined;
    sessionStorage.removeItem(this.key);
  }

  /** A page that cannot reach the server would never learn that it, or anyone else, is out of the room. */
  giveUpIfCutOff() {
    this.cutOffAt = this.line.offline ? (this.cutOffAt ?? Date.now()) : undefined;
    if (!this.wasHere || !this.cutOffAt || Date.now() - this.cutOffAt < TIME_TO_RETURN_MS) return;
    this.hangUp();
    this.wasHere = false;
  }

  play() {
    for (const { audio } of this.peers.values()) audio.play().catch(console.warn);
  }

  async lend() {
    if (this.answer === "speak" || (await this.bar.ask({ mayListen: false })) === "speak") {
      this.answer = "speak";
      await this.microphone.open();
    } else this.microphone.refuse("");
    this.follow();
    if (this.microphone.state !== "on")
      throw { code: "refused", message: this.microphone.reason || gettext("The microphone was not allowed.") };
    const microphone = crypto.randomUUID();
    this.handles.add(microphone);
    return { microphone };
  }

  takeBack({ microphone }) {
    if (this.handles.delete(microphone) && !this.handles.size && !this.isHere) this.hangUp();
    return {};
  }

  /** Tells the screen and the bar what only this page knows, when that changes. */
  draw() {
    const { microphone, seat, isHere } = this;
    const peers = [...this.peers.values()];
    const now = performance.now();
    for (const { id = this.me, speaking } of [microphone, ...peers]) if (speaking) this.spokeAt.set(id, now);
    for (const [id, at] of this.spokeAt) if (now - at > SPEAKING_LASTS_MS) this.spokeAt.delete(id);
    const isReached = ({ id }) => id === this.me || peers.some((peer) => peer.id === id && peer.connected);
    const shown = {
      microphone: microphone.state,
      elsewhere: Boolean(seat) && !isHere,
      offline: isHere && this.line.offline,
      unreached: this.seats.filter((each) => !isReached(each)).map(({ id }) => id),
      speaking: [...this.spokeAt.keys()],
    };
    if (JSON.stringify(shown) !== this.shown) this.show("voice", shown);
    this.shown = JSON.stringify(shown);
    this.bar.show(this.indication(peers));
  }

  indication(peers) {
    const { microphone, seat, isHere } = this;
    const live = microphone.state === "on" && !(isHere && seat.muted);
    if (!isHere && live) return { text: gettext("Your microphone is on."), live, offers: ["release"] };
    if (!isHere) return seat ? { text: gettext("You are in a voice room on another page."), offers: ["move"] } : {};
    if (!this.answer) return {};
    const said = [];
    const offers = ["leave"];
    if (microphone.state === "asking") said.push(gettext("Waiting for your browser to allow the microphone…"));
    else if (microphone.state === "on") {
      said.push(live ? gettext("Your microphone is on.") : gettext("You are muted."));
      offers.push("mute");
    } else {
      said.push(gettext("You are only listening."), microphone.reason);
      offers.push("unmute");
    }
    if (peers.some(({ failures }) => failures))
      said.push(gettext("Someone cannot be reached from this network. Still trying…"));
    if (peers.some(({ connected, audio }) => connected && audio.paused)) offers.push("play");
    return { text: said.filter(Boolean).join(" "), live, offers };
  }
}
