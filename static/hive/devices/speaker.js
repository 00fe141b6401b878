// Tones, and the button in Waggle's bar that silences them in every app.

const MUTED = "waggle-muted";
const MOST_NOTES = 64;
const LOUDNESS = 0.08;
const FADE_SECONDS = 0.005;

export class Speaker {
  constructor() {
    this.notes = 0;
    this.button = Object.assign(document.createElement("button"), { id: "sound", className: "chip" });
    this.button.textContent = gettext("Mute");
    this.button.onclick = ({ detail }) => {
      this.mute(!this.muted);
      // After a click, the next key is meant for the game.
      if (detail) this.button.blur();
    };
    document.getElementById("status")?.after(this.button);
    this.mute();
  }

  /** With no argument, as the person last chose. */
  mute(muted = undefined) {
    this.muted = Boolean(muted);
    try {
      if (muted === undefined) this.muted = localStorage.getItem(MUTED) === "true";
      else localStorage.setItem(MUTED, muted);
    } catch {
      // This browser keeps nothing, so the choice lasts as long as the page.
    }
    this.button.ariaPressed = String(this.muted);
    if (this.volume) this.volume.gain.value = this.muted ? 0 : LOUDNESS;
  }

  play({ notes, ms = 120, wave = "triangle" }) {
    // A browser plays nothing before the first press, and would let it all out at once then.
    if (this.muted || document.hidden || navigator.userActivation?.hasBeenActive === false) return;
    if (this.notes + notes.length > MOST_NOTES) return;
    if (!this.audio) {
      this.audio = new AudioContext();
      this.volume = new GainNode(this.audio, { gain: LOUDNESS });
      // However many notes sound together, the sum is clipped before it is turned down.
      this.input = new WaveShaperNode(this.audio, { curve: [-1, 1] });
      this.input.connect(this.volume).connect(this.audio.destination);
    }
    this.audio.resume();
    const [now, seconds] = [this.audio.currentTime, ms / 1000];
    for (const [index, frequency] of notes.entries()) {
      if (frequency)
        this.sound(new OscillatorNode(this.audio, { type: wave, frequency }), now + index * seconds, seconds);
    }
  }

  sound(oscillator, start, seconds) {
    const shape = new GainNode(this.audio, { gain: 0 });
    shape.gain.setValueAtTime(0, start);
    shape.gain.linearRampToValueAtTime(1, start + FADE_SECONDS);
    shape.gain.linearRampToValueAtTime(0, start + seconds);
    oscillator.connect(shape).connect(this.input);
    this.notes += 1;
    oscillator.onended = () => {
      this.notes -= 1;
      shape.disconnect();
    };
    oscillator.start(start);
    oscillator.stop(start + seconds);
  }
}
