// Reads {transformations, frames} on standard input and runs them through Grafana's own library.
const { JSDOM } = require("jsdom");

const { window } = new JSDOM("", { url: "http://localhost" });
Object.assign(globalThis, { window, document: window.document });
Object.defineProperty(globalThis, "navigator", { value: window.navigator });
const grafana = require("@grafana/data");

grafana.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(grafana.standardTransformers))].map((each) => ({
    id: each.id,
    name: each.name,
    transformation: async () => each,
  })),
);

const { transformations, frames } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
// Grafana skips a transformation that it does not know; this throws.
for (const { id } of transformations) grafana.standardTransformersRegistry.get(id);
grafana.transformDataFrame(transformations, frames.map(grafana.toDataFrame)).subscribe((result) => {
  const fields = (frame) => Object.fromEntries(frame.fields.map(({ name, values }) => [name, values]));
  console.log(JSON.stringify(result.map((frame) => [frame.refId, fields(frame)])));
});
