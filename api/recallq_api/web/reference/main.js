SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  // By default the document's address is sent to a validator on another host.
  validatorUrl: null,
});
