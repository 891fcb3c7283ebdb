// Reads {"pages": [...], "values": [...]}, and writes each page's renderings.
const { compile } = require("handlebars");

const job = JSON.parse(require("fs").readFileSync(0, "utf8"));
const templates = job.pages.map((page) => compile(page));
console.log(JSON.stringify(templates.map((render) => job.values.map((values) => render(values)))));
