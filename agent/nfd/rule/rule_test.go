package rule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
	"hostfit.dev/hostfit/agent/nfd/feature"
)

// host has two GPUs and a NIC, and its kernel's configuration cannot be read.
func host(name string) (*feature.Set, error) {
	if name == "kernel.config" {
		return nil, errors.New("permission denied")
	}
	return map[string]*feature.Set{
		"cpu.cpuid":           {Flags: map[string]bool{"AVX2": true, "AVX512F": true}, Attributes: feature.Values{"AVX10_VERSION": "2"}},
		"cpu.pstate":          {Attributes: feature.Values{"scaling_governor": "performance"}},
		"kernel.loadedmodule": {Flags: map[string]bool{"nvme": true, "nvme_core": true, "xfs": true}},
		"kernel.version":      {Attributes: feature.Values{"full": "6.1.0-28-amd64", "major": "6"}},
		"memory.numa":         {Attributes: feature.Values{"is_numa": "true", "node_count": "2"}},
		"network.device":      {Instances: []feature.Values{{"name": "eth0", "mtu": "9000"}}},
		"usb.device":          {},
		"pci.device": {Instances: []feature.Values{
			{"class": "0302", "vendor": "10de", "device": "2330"},
			{"class": "0302", "vendor": "10de", "device": "2331"},
			{"class": "0200", "vendor": "15b3", "device": "101d", "sriov_totalvfs": "8"},
		}},
	}[name], nil
}

// compile takes the items of spec.rules, each in YAML's flow style without its braces and name.
func compile(tb rapid.TB, rules ...string) []*Rule {
	tb.Helper()
	text := []byte("metadata: {name: test}\nspec:\n  rules:\n")
	for i, rule := range rules {
		text = fmt.Appendf(text, "  - {name: r%d, %s}\n", i, strings.ReplaceAll(rule, "\n\t\t", " "))
	}
	object := &api.Object{}
	if err := yaml.Unmarshal(text, object); err != nil {
		tb.Fatal(err)
	}
	return Compile(object)
}

func last(tb rapid.TB, rules ...string) Result {
	tb.Helper()
	return Evaluate(compile(tb, rules...), host, nil)[len(rules)-1]
}

func TestTerms(t *testing.T) {
	const yes, no, invalid = api.RuleMatched, api.RuleNotMatched, api.RuleInvalid
	for _, c := range []struct {
		feature, test string
		want          api.RuleState
	}{
		{"kernel.loadedmodule", `matchExpressions: {xfs: {op: Exists}, zfs: {op: DoesNotExist}}`, yes},
		{"kernel.loadedmodule", `matchExpressions: {xfs: {op: DoesNotExist}}`, no},
		{"kernel.loadedmodule", `matchExpressions: {xfs: {op: NotIn, value: [a]}}`, no},
		{"kernel.loadedmodule", `matchName: {op: InRegexp, value: ["^ext", "^nvme_"]}`, yes},
		{"kernel.loadedmodule", `matchExpressions: {xfs: {op: Exists}}, matchName: {op: In, value: [zfs]}`, no},
		{"Kernel.LoadedModule", `matchExpressions: {}`, yes},
		{"cpu.cpuid", `matchExpressions: {AVX2: {op: Exists}, AVX10_VERSION: {op: Gt, value: ["1"]}}`, yes},
		{"cpu.cpuid", `matchExpressions: {AVX2: {op: DoesNotExist}}`, no},
		{"cpu.cpuid", `matchExpressions: {AVX10_VERSION: {op: DoesNotExist}}`, no},
		{"memory.numa", `matchExpressions: {is_numa: {op: IsTrue}}`, yes},
		{"memory.numa", `matchExpressions: {is_numa: {op: IsFalse}}`, no},
		{"memory.numa", `matchExpressions: {node_count: {op: NotIn, value: ["1"]}}`, yes},
		{"memory.numa", `matchExpressions: {other: {op: NotIn, value: ["1"]}}`, no},
		{"memory.numa", `matchExpressions: {node_count: {op: GtLt, value: ["2", "4"]}}`, no},
		{"memory.numa", `matchExpressions: {node_count: {op: GeLe, value: ["2", "4"]}}`, yes},
		{"memory.numa", `matchExpressions: {is_numa: {op: Gt, value: ["1"]}}`, invalid},
		{"kernel.version", `matchExpressions: {full: {op: Ge, value: ["6.1"], type: version}}`, yes},
		{"kernel.version", `matchExpressions: {full: {op: GtLt, value: ["5.15", v6.1.1], type: version}}`, yes},
		{"kernel.version", `matchExpressions: {full: {op: Lt, value: ["5.100"], type: version}}`, no},
		{"pci.device", `matchExpressions: {vendor: {op: In, value: ["15b3"]}, class: {op: In, value: ["0200"]}}`, yes},
		{"pci.device", `matchExpressions: {vendor: {op: In, value: ["15b3"]}, class: {op: In, value: ["0302"]}}`, no},
		{"pci.device", `matchExpressions: {device: {op: Gt, value: ["2330"]}, vendor: {op: In, value: ["10de"]}}`, yes},
		{"pci.device", `matchName: {op: In, value: [sriov_totalvfs]}`, yes},
		{"usb.device", `matchExpressions: {}`, no},
		{"usb.device", `matchExpressions: {class: {op: DoesNotExist}}`, no},
		{"no.such", `matchExpressions: {x: {op: DoesNotExist}}`, no},
	} {
		if got := last(t, fmt.Sprintf("matchFeatures: [{feature: %s, %s}]", c.feature, c.test)); got.State != c.want {
			t.Errorf("%s %s: %s (%v), want %s", c.feature, c.test, got.State, got.Err, c.want)
		}
	}
}

func TestComparisonsAgreeWithArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, low := rapid.IntRange(-12, 12).Draw(t, "value"), rapid.IntRange(-12, 12).Draw(t, "low")
		high := low + rapid.IntRange(1, 12).Draw(t, "span")
		for op, want := range map[string]bool{
			"Gt": value > low, "Ge": value >= low, "Lt": value < low, "Le": value <= low,
			"GtLt": value > low && value < high, "GeLe": value >= low && value <= high,
		} {
			compiled, err := compileTest(Expression{Op: op, Value: []string{strconv.Itoa(low), strconv.Itoa(high)}[:len(op)/2]})
			if err != nil {
				t.Fatal(err)
			}
			if got, err := compiled.accepts(strconv.Itoa(value)); got != want || err != nil {
				t.Fatalf("%s: %t, %v", op, got, err)
			}
		}
	})
}

func TestMistakesAreNamedWithTheirField(t *testing.T) {
	const term = "matchFeatures: [{feature: cpu.model, matchExpressions: {id: %s}}]"
	for rule, want := range map[string]string{
		fmt.Sprintf(term, `{op: in, value: [a]}`):                              "spec.rules[0].matchFeatures[0].matchExpressions[id]: unknown op",
		fmt.Sprintf(term, `{op: In}`):                                          "takes at least one value",
		fmt.Sprintf(term, `{op: Exists, value: [a]}`):                          "takes no value",
		fmt.Sprintf(term, `{op: Gt, value: [a]}`):                              "not a whole number",
		fmt.Sprintf(term, `{op: Gt, value: [a], type: version}`):               "not a version",
		fmt.Sprintf(term, `{op: Gt, value: ["1"], type: float}`):               "unknown type",
		fmt.Sprintf(term, `{op: GtLt, value: ["2", "1"]}`):                     "less than the second",
		fmt.Sprintf(term, `{op: InRegexp, value: ["("]}`):                      "missing closing )",
		fmt.Sprintf(term, `{op: In, value: [300]}`):                            "put it in quotes",
		`matchFeature: []`:                                                     "spec.rules[0].matchFeature: unknown field",
		`labelsTemplate: "{{ env ` + "`HOME`" + ` }}"`:                         `spec.rules[0].labelsTemplate: template: :1: function "env" not defined`,
		"matchFeatures: [" + strings.Repeat("{feature: a.b},", maxTests) + "]": "the limit is 10000",
	} {
		if got := last(t, rule); got.State != api.RuleInvalid || !strings.Contains(fmt.Sprint(got.Err), want) {
			t.Errorf("%.90s: %s, %v; want %q", rule, got.State, got.Err, want)
		}
	}
}

const (
	hasXFS     = `{feature: kernel.loadedmodule, matchExpressions: {xfs: {op: Exists}}}`
	hasZFS     = `{feature: kernel.loadedmodule, matchExpressions: {zfs: {op: Exists}}}`
	unreadable = `{feature: kernel.config, matchExpressions: {PREEMPT: {op: Exists}}}`
	gpus       = `{feature: pci.device, matchExpressions: {class: {op: In, value: ["0302"]}}}`
	nics       = `{feature: pci.device, matchExpressions: {class: {op: In, value: ["0200"]}}}`
)

func all(terms ...string) string { return "matchFeatures: [" + strings.Join(terms, ", ") + "]" }

func either(a, b string) string { return "matchAny: [{" + all(a) + "}, {" + all(b) + "}]" }

func after(key, op string) string {
	return all(fmt.Sprintf(`{feature: rule.matched, matchExpressions: {%s: {op: %s}}}`, key, op))
}

func TestWhatIsKnownDecidesWhereItCan(t *testing.T) {
	for _, c := range []struct {
		rules []string
		want  api.RuleState
	}{
		{[]string{all(unreadable, hasXFS)}, api.RuleUnknown},
		{[]string{all(unreadable, hasZFS)}, api.RuleNotMatched},
		{[]string{either(unreadable, hasXFS)}, api.RuleMatched},
		{[]string{either(unreadable, hasZFS)}, api.RuleUnknown},
		{[]string{either(hasZFS, hasZFS) + ", " + all(unreadable)}, api.RuleNotMatched},
		{[]string{either(unreadable, hasXFS) + ", labelsTemplate: a=b"}, api.RuleUnknown},
		{[]string{`labels: {a: "@kernel.config.HZ"}`}, api.RuleUnknown},
		{[]string{all(unreadable) + ", vars: {a: b}", after("a", "DoesNotExist")}, api.RuleUnknown},
		{[]string{all(unreadable) + ", vars: {a: b}", after("other", "DoesNotExist")}, api.RuleMatched},
		{[]string{all(unreadable) + ", varsTemplate: a=b", after("other", "Exists")}, api.RuleUnknown},
		{[]string{all(unreadable) + ", vars: {a: b}", "vars: {a: c}", after("a", "Exists")}, api.RuleMatched},
		{[]string{`vars: {a: b}, labelsTemplate: "{{"`, after("a", "Exists") + ", labels: {c: d}", after("c", "Exists")}, api.RuleUnknown},
	} {
		if got := last(t, c.rules...); got.State != c.want {
			t.Errorf("%q: %s (%v), want %s", c.rules, got.State, got.Err, c.want)
		}
	}
	if got := Evaluate(compile(t, after("a", "Exists")), host, errors.New("not back yet"))[0]; got.State != api.RuleUnknown {
		t.Errorf("with a rule missing, a back-reference gives %s", got.State)
	}
}

func TestOutput(t *testing.T) {
	got := last(t,
		all(gpus)+`, vars: {tier: gold}, varsTemplate: "gpus={{ len .pci.device }}"`,
		`matchFeatures: [{feature: rule.matched, matchExpressions: {gpus: {op: Gt, value: ["1"]}}}], labels: {tier: platinum}`,
		either(gpus, nics)+`, labelsTemplate: "{{ range .pci.device }}id-{{ .device }}={{ .vendor }}\n{{ end }}",
		labels: {id-2330: fixed, rank: "@rule.matched.tier", gone: "@memory.numa.none", a: short, feature.node.kubernetes.io/a: long},
		annotations: {note: "@kept.as.is"}, extendedResources: {example.com/nodes: "@memory.numa.node_count"},
		taints: [{key: example.com/gpu, effect: NoSchedule}]`)
	want := claim.Output{
		Labels:      Qualified(map[string]string{"id-2330": "fixed", "id-2331": "10de", "id-101d": "15b3", "rank": "platinum", "a": "long"}),
		Annotations: map[string]string{Domain + "/note": "@kept.as.is"},
		Resources:   map[string]string{"example.com/nodes": "2"},
		Taints:      []api.Taint{{Key: "example.com/gpu", Effect: "NoSchedule"}},
	}
	if diff := cmp.Diff(want, got.Output, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%v\n%s", got.Err, diff)
	}
}

func TestTunableReachesThroughBackReferences(t *testing.T) {
	governor := all(`{feature: cpu.pstate, matchExpressions: {scaling_governor: {op: In, value: [powersave]}}}`)
	named := all(`{feature: network.device, matchExpressions: {name: {op: Exists}}}`)
	for want, cases := range map[string][][]string{
		"cpu.pstate.scaling_governor": {{governor}, {`labels: {a: "@cpu.pstate.scaling_governor"}`}, {governor + ", vars: {a: b}", after("a", "DoesNotExist")}},
		"network.device.mtu":          {{named + `, labelsTemplate: "a={{ (first .network.device).mtu }}"`}},
		"":                            {{named}, {governor + ", vars: {a: b}", after("other", "Exists")}},
	} {
		for _, rules := range cases {
			if got := last(t, rules...).Tunable; got != want {
				t.Errorf("%q: tunable %q, want %q", rules, got, want)
			}
		}
	}
}

func templated(t *testing.T, text string) Result {
	t.Helper()
	return last(t, all(gpus, `{feature: kernel.loadedmodule, matchName: {op: InRegexp, value: [nvme]}}`)+", labelsTemplate: "+strconv.Quote(text))
}

func TestTemplates(t *testing.T) {
	for text, want := range map[string]string{
		`a={{ (.pci.device | first).device | trim | substr 0 2 }}`:                                               "23",
		`a={{ range .kernel.loadedmodule }}{{ .Name | replace "_" "." | upper }}{{ end }}`:                       "NVMENVME.CORE",
		`{{ $n := dict }}{{ range .pci.device }}{{ $_ := set $n .device 1 }}{{ end }}a={{ keys $n | join "-" }}`: "2330-2331",
		`{{ define "n" }}{{ len . | printf "%03d" }}{{ end }}a={{ template "n" .pci.device }}`:                   "002",
		`{{ $sum := 0 }}{{ range until 2000 }}{{ $sum = add $sum . }}{{ end }}a={{ $sum }}`:                      "1999000",
		"\r\n  a={{ seq 3 | replace \" \" \"\" }}\t\r\n\r\n":                                                     "123",
	} {
		if got := templated(t, text); got.Labels[Domain+"/a"] != want {
			t.Errorf("%s: %v, %v; want %q", text, got.Labels, got.Err, want)
		}
	}
}

func TestRunawayTemplatesAreStopped(t *testing.T) {
	const big = `{{ $s := repeat 100000 "x" }}`
	for text, want := range map[string]string{
		`{{ range 1000000000000 }}{{ end }}`:                                     "too much work",
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`:          "too much work",
		`{{ range 100000 }}a-long-key-{{ . }}=true{{ "\n" }}{{ end }}`:           "prints more than",
		`{{ $s := "x" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`:           "a value in the template is over",
		`{{ $l := list 1 }}{{ range 64 }}{{ $l = list $l $l }}{{ end }}{{ $l }}`: "a value in the template is over",
		`{{ $d := dict }}{{ $_ := set $d "a" $d }}{{ $d }}`:                      "nested more than",
		`{{ repeat 100000000000 "x" }}`:                                          "a value in the template is over",
		`{{ until 100000000000 }}`:                                               "a value in the template is over",
		`{{ untilStep 0 100000000000 1 }}`:                                       "a value in the template is over",
		`{{ seq 100000000000 }}`:                                                 "a value in the template is over",
		`{{ indent 100000000000 "x" }}`:                                          "a value in the template is over",
		`{{ printf "%1000000d" 1 }}`:                                             "a width must be",
		big + `{{ replace "x" $s $s }}`:                                          "a value in the template is over",
		big + `{{ regexReplaceAll "x" $s $s }}`:                                  "a value in the template is over",
		big + `{{ join $s (until 20000) }}`:                                      "a value in the template is over",
		`{{ (index .pci.device 0).nothing }}`:                                    "no entry for key",
		`no-value`:                                                               "is not KEY=VALUE",
		`a={{ now }}`:                                                            "not defined",
		strings.Repeat("a", maxTemplateBytes+1):                                  "the limit is 65536",
	} {
		if got := templated(t, text); got.State != api.RuleInvalid || !strings.Contains(fmt.Sprint(got.Err), want) {
			t.Errorf("%.80s: %s, %.200v; want %q", text, got.State, got.Err, want)
		}
	}
}
