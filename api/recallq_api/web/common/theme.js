// Not a module, so that it runs before the first paint and a chosen theme never flashes the other.
try {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
} catch {
  // Storage is switched off: follow the system.
}
