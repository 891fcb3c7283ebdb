# Reads {"pages": [...], "values": [...]}, and writes each page's renderings.
require "erb"
require "erubi"
require "json"
require "liquid"

def compiled(engine, page)
  return Liquid::Template.parse(page, error_mode: :strict).method(:render!) if engine == "liquid"

  code = engine == "erubi" ? Erubi::Engine.new(page).src : ERB.new(page, trim_mode: "-").src
  function = eval("lambda { |a, b, xs, v|\n#{code}\n}")
  ->(values) { function.call(*values.values_at("a", "b", "xs", "v")) }
end

job = JSON.parse($stdin.read)
puts JSON.generate(job["pages"].map { |page| job["values"].map(&compiled(ARGV[0], page)) })
