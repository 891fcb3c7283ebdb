// Reads {"pages": [...], "values": [...]}, and writes each page's renderings.
package main

import (
	"encoding/json"
	"os"
	"strings"
	"text/template"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	var job struct {
		Pages  []string
		Values []any
	}
	must(json.NewDecoder(os.Stdin).Decode(&job))
	renderings := make([][]string, len(job.Pages))
	for index, page := range job.Pages {
		compiled := template.Must(template.New("page").Parse(page))
		for _, values := range job.Values {
			var text strings.Builder
			must(compiled.Execute(&text, values))
			renderings[index] = append(renderings[index], text.String())
		}
	}
	must(json.NewEncoder(os.Stdout).Encode(renderings))
}
