"""JavaScript and TypeScript, with JSX, as ES modules or CommonJS."""
