- id: tagloom-check
  name: tagloom check
  description: Find unclosed, misnested, stray and misplaced tags, and missing quotes.
  entry: tagloom check
  language: python
  types_or: [html, jinja]
