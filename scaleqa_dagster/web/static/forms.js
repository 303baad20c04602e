document.addEventListener("click", async ({ target }) => {
  const text = target.dataset?.copy;
  if (!text) return;
  try {
    await navigator.clipboard.writeText(text);
    target.textContent = "Copied";
  } catch {
    // A browser keeps its clipboard from a site that it reaches over plain HTTP on a network.
    prompt("Copy this citation", text);
  }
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
  if (history.state?.form === form) {
    fields.forEach((field, place) => (field.value = history.state.values[place]));
    drafted.closest("details")?.setAttribute("open", "");
  }
  for (const event of ["input", "change"]) {
    drafted.addEventListener(event, () => history.replaceState({ form, values: fields.map((field) => field.value) }, ""));
  }
}
