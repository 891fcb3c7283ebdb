- id: tagloom-check
  name: tagloom check
  description: Find unclosed, misnested, stray and misplaced tags, and missing quotes.
  entry: tagloom check
  language: python
  types_or: [html, jinja]
- id: tagloom-fmt
  name: tagloom fmt
  description: Indent pages and templates, without changing the text that they render.
  entry: tagloom fmt --in-place
  language: python
  require_serial: true
  types_or:
    [html, jinja, nunjucks, liquid, twig, gotmpl, handlebars, mustache, erb, php, vue, svelte]
