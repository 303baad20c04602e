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
