// htmx shows nothing when a request fails, as one does when the chosen file has been saved again since.

const showsFailure = { "htmx:beforeRequest": false, "htmx:sendError": true, "htmx:responseError": true };

for (const [event, shown] of Object.entries(showsFailure)) {
  document.addEventListener(event, () => document.querySelector("[data-failure]")?.toggleAttribute("hidden", !shown));
}
