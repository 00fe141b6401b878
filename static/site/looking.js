// <app-screen> holds one moment of an example as JSON. Only the sandboxed frame draws it, and only while it is near view.

const WIDTH = 390;
const HEIGHT = 720;

const nearView = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) isIntersecting ? target.load() : target.unload();
  },
  { rootMargin: "900px 0px" },
);
const sizes = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) target.style.setProperty("--scale", contentRect.width / WIDTH);
});

class AppScreen extends HTMLElement {
  connectedCallback() {
    nearView.observe(this);
    sizes.observe(this);
  }

  load() {
    if (this.frame) return;
    this.frame = document.createElement("iframe");
    this.frame.sandbox = "allow-scripts";
    Object.assign(this.frame, { src: this.dataset.frame, title: this.dataset.title, inert: true });
    Object.assign(this.frame, { width: WIDTH, height: HEIGHT });
    this.append(this.frame);
  }

  unload() {
    this.frame?.remove();
    this.frame = null;
    this.classList.remove("drawn");
  }

  hear({ type, top, bottom, end }) {
    if (type === "ready") {
      const tell = (message) => this.frame.contentWindow.postMessage(message, "*");
      const screen = JSON.parse(this.querySelector("script").textContent);
      tell({ type: "style", style: JSON.parse(document.getElementById("app-style").textContent) });
      tell({ ...screen, type: "still", closeUp: this.classList.contains("close-up") });
    } else if (type === "band" && bottom > top) {
      this.style.setProperty("--top", `${Number(top)}px`);
      this.style.setProperty("--shape", WIDTH / (bottom - top));
      this.style.setProperty("--whole-shape", WIDTH / end);
      this.classList.add("drawn");
    }
  }
}

customElements.define("app-screen", AppScreen);

addEventListener("message", ({ source, data }) => {
  for (const screen of document.querySelectorAll("app-screen")) {
    if (source && screen.frame?.contentWindow === source) screen.hear(data);
  }
});
