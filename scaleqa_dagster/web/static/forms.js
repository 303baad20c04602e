document.addEventListener("click", async ({ target }) => {
  const text = target.dataset?.copy;
  if (!text) return;
  try {
    await navigator.clipboard.writeText(text);
    target.dataset.resting ??= target.textContent;
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = target.dataset.resting), 2000);
  } catch {
    // A browser keeps its clipboard from a site that it reaches over plain HTTP on a network.
    prompt("Copy this citation", text);
  }
});

// After Back, a form must show the search that its page is of, and not what was typed before leaving.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll(".query, .find")) form.reset();
});

// Filters that were left alone stay out of the address, which people pass on.
document.addEventListener("formdata", ({ target, formData }) => {
  if (!target.matches(".query")) return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

// Going back fetches a page afresh, and a browser would put typed text into whatever form it now has.
// So such a form has autocomplete off, and gets its text back only if it is still the same form.
const drafted = document.querySelector("form[data-draft]");
if (drafted) {
  const fields = [...drafted.querySelectorAll("input, textarea")];
  const form = JSON.stringify(fields.map((field) => field.defaultValue));
  const [arrival] = performance.getEntriesByType("navigation");
  const typed = arrival?.type !== "navigate" && sessionStorage.getItem(form);
  if (typed) {
    JSON.parse(typed).forEach((value, place) => (fields[place].value = value));
    drafted.closest("details")?.setAttribute("open", "");
  } else sessionStorage.removeItem(form);
  drafted.addEventListener("input", () => sessionStorage.setItem(form, JSON.stringify(fields.map((field) => field.value))));
}
document.querySelector('form[action="/logout"]')?.addEventListener("submit", () => sessionStorage.clear());
