// allauth's scripts talk to the authenticator, and tell only the console when that fails.

document.addEventListener("allauth.error", (event) => {
  event.preventDefault();
  document.getElementById("passkey-trouble").hidden = false;
});

// Enter presses this button too. allauth sends the form itself, once the authenticator has answered.
document.getElementById("add-passkey")?.addEventListener("click", (event) => event.preventDefault());
