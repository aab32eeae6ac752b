package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	sprig "github.com/go-task/slim-sprig/v3"
)

const maxTemplateBytes = 64 << 10

// program is a labelsTemplate or varsTemplate. It must not run in two goroutines at once.
type program struct {
	template *template.Template
	meter    *meter
}

// compileTemplate gives nil for an empty text.
func compileTemplate(text string) (*program, error) {
	if text == "" {
		return nil, nil
	}
	if len(text) > maxTemplateBytes {
		return nil, fmt.Errorf("has %d bytes, and the limit is %d", len(text), maxTemplateBytes)
	}
	m := &meter{}
	parsed, err := template.New("").Option("missingkey=error").Funcs(m.wrap(functions(text))).Parse(text)
	if err != nil {
		return nil, err
	}
	m.instrument(parsed)
	return &program{parsed, m}, nil
}

// functions gives the Sprig functions that a text mentions, without those
// whose result varies: a label made from the time or a random order would flap.
func functions(text string) template.FuncMap {
	all := sprig.HermeticTxtFuncMap()
	delete(all, "ago")
	delete(all, "randInt")
	all["keys"], all["values"] = sortedKeys, sortedValues
	// These are text/template's own. Naming them puts them under the meter.
	all["print"], all["printf"], all["println"] = fmt.Sprint, sprintf, fmt.Sprintln
	all["html"], all["js"], all["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper
	maps.DeleteFunc(all, func(name string, _ any) bool { return !strings.Contains(text, name) })
	return all
}

func sortedKeys(dictionaries ...map[string]any) []string {
	var keys []string
	for _, dictionary := range dictionaries {
		keys = append(keys, slices.Sorted(maps.Keys(dictionary))...)
	}
	return keys
}

func sortedValues(dictionary map[string]any) []any {
	var values []any
	for _, key := range sortedKeys(dictionary) {
		values = append(values, dictionary[key])
	}
	return values
}

// expand runs the program once for each match, and lays the fixed keys over what it printed.
func (p *program) expand(matches []matched, fixed map[string]string) (map[string]string, error) {
	values := map[string]string{}
	if p != nil {
		printed, err := p.meter.run(p.template, matches)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(printed) {
			if key, value, found := strings.Cut(strings.TrimSpace(line), "="); found {
				values[key] = value
			} else if key != "" {
				return nil, fmt.Errorf("printed the line %.80q, which is not KEY=VALUE", key)
			}
		}
	}
	maps.Copy(values, fixed)
	return values, nil
}
