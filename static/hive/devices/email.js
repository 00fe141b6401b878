// Tells the screen whether this person has agreed to email, and leads to Waggle's page for that. It cannot agree for them.

export default class Email {
  constructor({ show, tab }) {
    this.show = show;
    this.tab = tab;
    // A preview has no such link.
    this.link = document.getElementById("email");
    this.agreed = this.link?.hasAttribute("data-agreed") ?? false;
    show("email", { agreed: this.agreed });
  }

  fromFrame({ type, href }) {
    if (type !== "link" || href !== "#allow-email") return;
    if (this.link) {
      location.assign(this.link.href);
      return;
    }
    this.agreed = !this.agreed;
    this.show("email", { agreed: this.agreed });
    this.tab.push({
      kind: "notice",
      message: gettext("A preview emails nobody. Its emails appear under Notifications."),
    });
  }
}
