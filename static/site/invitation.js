// An invitation's link holds its code after the "#", which browsers keep to themselves.

function useLink() {
  if (!location.hash.slice(1)) return;
  const field = document.getElementById("code");
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  field.form.requestSubmit();
}

addEventListener("hashchange", useLink);
useLink();
