// Waggle's own question and indicator, outside the app's frame, where the app can neither press nor cover them.

const byId = (id) => document.getElementById(id);

export class Bar {
  /** @param {Record<string, () => void>} actions by the `data-act` of each button */
  constructor(actions) {
    this.element = byId("voice");
    this.dialog = byId("voice-question");
    this.buttons = [...this.element.querySelectorAll("button")];
    for (const button of this.buttons) button.onclick = actions[button.dataset.act];
  }

  /** @returns {Promise<"speak" | "listen" | "">} */
  ask({ mayListen }) {
    if (this.dialog.open) return this.answer;
    byId("voice-listen").hidden = !mayListen;
    this.dialog.returnValue = "";
    this.dialog.showModal();
    this.answer = new Promise((resolve) => {
      this.dialog.onclose = () => resolve(this.dialog.returnValue);
    });
    return this.answer;
  }

  dismiss() {
    if (this.dialog.open) this.dialog.close("");
  }

  show({ text = "", live = false, offers = [] }) {
    this.element.hidden = !text;
    this.element.classList.toggle("live", live);
    if (byId("voice-state").textContent !== text) byId("voice-state").textContent = text;
    for (const button of this.buttons) button.hidden = !offers.includes(button.dataset.act);
  }

  /** It plays whatever it is given, as soon as the browser lets it. */
  newAudio() {
    return this.element.appendChild(Object.assign(new Audio(), { autoplay: true }));
  }
}
