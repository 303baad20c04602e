const file = document.querySelector("#file");
const progress = document.querySelector("#progress");

// The server would cut a larger upload short, and a browser shows that as a broken connection.
file.addEventListener("change", () => {
  const most = file.dataset.megabytes;
  file.setCustomValidity(file.files[0]?.size > most * 1e6 ? `This file is over the limit of ${most} MB.` : "");
  file.reportValidity();
});
file.form.addEventListener("submit", () => (progress.textContent = "Checking…"));
window.addEventListener("pageshow", () => (progress.textContent = ""));
