package decide_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
	"hostfit.dev/hostfit/agent/decide"
	"hostfit.dev/hostfit/agent/facts"
	"hostfit.dev/hostfit/agent/manifest"
	"hostfit.dev/hostfit/agent/rules"
)

func object(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", api.APIVersion, kind, name, spec)
}

// rule sets the label hostfit.dev/NAME.
func rule(name, when string) string {
	return object(api.KindNodeRule, name, fmt.Sprintf(`{when: %q, labels: {hostfit.dev/%s: "true"}}`, when, name))
}

func profile(name, nodes string) string {
	return object(api.KindTuningProfile, name, `{nodes: `+nodes+`, sysctl: {vm.swappiness: 1}}`)
}

func has(name string) string { return fmt.Sprintf(`"hostfit.dev/%s" in labels`, name) }

func granted(name string) claim.Claim {
	return claim.Claim{Source: claim.From(claim.Rule, name), Output: claim.Output{Labels: map[string]string{"hostfit.dev/" + name: "true"}}}
}

type result struct {
	decide.Decision
	problems error
}

func run(t rapid.TB, in rules.Input, objects ...string) result {
	t.Helper()
	documents, err := manifest.Parse("test.yaml", []byte(strings.Join(objects, "")))
	if err != nil {
		t.Fatal(err)
	}
	files, err := decide.ReadFiles(documents)
	catalog := decide.NewCatalog(claim.Policy{"example.com"})
	catalog.SetRules(files.Rules)
	catalog.SetProfiles(files.Profiles)
	if in.Scan == nil {
		in.Scan = &facts.Scan{Facts: facts.Facts{CPU: facts.CPU{Sockets: 2}, GPUs: make([]facts.GPU, 8)}}
	}
	decision := catalog.Decide(in)
	return result{decision, errors.Join(err, files.Problems(decision))}
}

// summary gives each rule's state and its number of labels, and each profile's selection.
func (r result) summary() map[string]string {
	summary := map[string]string{}
	for i := range r.Verdicts {
		c, verdict := r.Rule(i)
		summary[verdict.Name] = fmt.Sprint(verdict.State, " ", len(c.Labels))
	}
	for _, choice := range r.Choices {
		switch summary[choice.Name] = fmt.Sprint(choice.Selected); {
		case choice.Invalid != nil:
			summary[choice.Name] = "invalid"
		case choice.Doubt != nil:
			summary[choice.Name] = "unknown"
		}
	}
	return summary
}

func (r result) expect(t rapid.TB, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, r.summary()); diff != "" {
		t.Fatalf("%s\n%v", diff, r.problems)
	}
}

func TestRulesSeeEachOtherWhateverTheirNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.Permutation([]string{"a", "b", "c", "d", "e", "f"}).Draw(t, "names")
		objects, want := []string{rule(names[0], "true")}, map[string]string{names[0]: "Matched 1"}
		matched := true
		for i, name := range names[1:] {
			when := rapid.SampledFrom([]string{
				`"hostfit.dev/%s" in labels`, `labels.glob("hostfit.???/%s").size() > 0`, `labels.exists(k, k == "hostfit.dev/%s")`,
			}).Draw(t, "style")
			if rapid.Bool().Draw(t, "negated") {
				when, matched = "!("+when+")", !matched
			}
			objects = append(objects, rule(name, fmt.Sprintf(when, names[i])))
			want[name] = map[bool]string{true: "Matched 1", false: "NotMatched 0"}[matched]
		}
		run(t, rules.Input{}, objects...).expect(t, want)
	})
}

func TestARuleNeverFeedsOnItsOwnOutput(t *testing.T) {
	in := rules.Input{Labels: granted("latch").Labels, Record: claim.Record{granted("latch")}}
	for _, when := range []string{has("latch"), `labels.glob("*latch").size() > 0`, `labels.exists(k, k.endsWith("latch"))`} {
		run(t, in, rule("latch", when)).expect(t, map[string]string{"latch": "NotMatched 0"})
	}
}

func TestACycleIsReportedAndHoldsItsLabels(t *testing.T) {
	in := rules.Input{Labels: granted("a").Labels, Record: claim.Record{granted("a")}}
	r := run(t, in, rule("a", has("b")), rule("b", has("a")), rule("after", has("b")), rule("apart", "true"))
	r.expect(t, map[string]string{"a": "Invalid 1", "b": "Invalid 0", "after": "Unknown 0", "apart": "Matched 1"})
	if !strings.Contains(r.problems.Error(), "a cycle: the rules a, b read") {
		t.Error(r.problems)
	}

	swinging := run(t, rules.Input{}, rule("a", `!labels.exists(k, k.endsWith("/b"))`), rule("b", `labels.exists(k, k.endsWith("/a"))`))
	if swinging.problems == nil || !strings.Contains(swinging.problems.Error(), "a cycle") {
		t.Error(swinging.summary(), swinging.problems)
	}
}

func TestAFailedProbeHoldsWhatDependsOnIt(t *testing.T) {
	gpus := claim.Claim{Source: "hardware/gpus", Output: claim.Output{Labels: map[string]string{"hostfit.dev/gpus": "8"}}}
	in := rules.Input{
		Scan:   &facts.Scan{Facts: facts.Facts{CPU: facts.CPU{Sockets: 2}}, Problems: []facts.Problem{{Probe: "gpus", Error: "EIO"}}},
		Record: claim.Record{gpus, granted("gpu")},
	}
	r := run(t, in, rule("gpu", "gpus.size() > 0"), rule("no-gpu", "!("+has("gpu")+")"), rule("cpu", "cpu.sockets == 2"),
		profile("by-fact", `{when: "gpus.size() > 0"}`), profile("by-label", `{matchLabels: {hostfit.dev/gpus: "8"}}`), profile("apart", `{all: true}`))
	r.expect(t, map[string]string{
		"gpu": "Unknown 1", "no-gpu": "Unknown 0", "cpu": "Matched 1", "by-fact": "unknown", "by-label": "unknown", "apart": "true",
	})
	if got := r.View.Scope().Labels["hostfit.dev/gpus"]; got != "8" {
		t.Errorf("hostfit.dev/gpus is %q", got)
	}
}

func TestUnknownRulesHoldTheirLabelsAndTheProfilesThatMayReadThem(t *testing.T) {
	away := errors.New("the CRD is missing")
	in := rules.Input{Labels: map[string]string{"pool": "db"}, Record: claim.Record{granted("a")}, Blind: away, Absence: func(string) error { return away }}
	run(t, in, profile("by-rule", `{matchLabels: {hostfit.dev/b: "true"}}`), profile("by-pool", `{matchLabels: {pool: db}}`)).
		expect(t, map[string]string{"a": "Unknown 1", "by-rule": "unknown", "by-pool": "true"})
}

func TestSelectors(t *testing.T) {
	labels := map[string]string{"pool": "db", "tier": "5", api.ProfileLabelPrefix + "x": "true"}
	for nodes, want := range map[string]string{
		`{}`: "false", `{matchLabels: {}}`: "false", `{all: false}`: "false", `{when: " "}`: "false", `{all: true}`: "true",
		`{matchLabels: {pool: db}}`:                                       "true",
		`{matchLabels: {pool: db}, when: "cpu.sockets > 2"}`:              "false",
		`{matchExpressions: [{key: tier, operator: Gt, values: ["4"]}]}`:  "true",
		`{matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}`: "true",
		`{matchLabels: {hostfit.dev/gpus: "8"}}`:                          "true",
		`{matchLabels: {profile.hostfit.dev/x: "true"}}`:                  "false",
		`{all: true, matchLabels: {pool: db}}`:                            "invalid",
		`{when: "'2Mi' in memory.hugepages"}`:                             "invalid",
		`{matchLabels: {hostfit.dev/second: "true"}}`:                     "invalid",
	} {
		r := run(t, rules.Input{Labels: maps.Clone(labels)}, profile("p", nodes), rule("first", "'tuned.service' in system.units"), rule("second", has("first")))
		if got := r.summary()["p"]; got != want {
			t.Errorf("%s: got %s, want %s; %v", nodes, got, want, r.problems)
		}
	}
}

func TestBadObjectsAreNamedWithTheirFieldAndCause(t *testing.T) {
	for _, c := range [][3]string{
		{api.KindNodeRule, `{when: "true", lables: {}}`, "spec.lables: unknown field"},
		{api.KindNodeRule, `{labels: {hostfit.dev/a: b}}`, "spec.when: is required"},
		{api.KindNodeRule, `{when: true}`, "spec.when: wants text (put it in quotes), found bool"},
		{api.KindNodeRule, `{when: "true", labels: {a: b}}`, `spec.labels[a]: key "a" has no prefix`},
		{api.KindNodeRule, `{when: "true", labels: {nothostfit.dev/a: b}}`, "chart value allowedPrefixes"},
		{api.KindNodeRule, `{when: "true", labels: {profile.hostfit.dev/a: b}}`, "reserved"},
		{api.KindNodeRule, `{when: "true", labels: {a.example.com/a: "b c"}}`, `spec.labels[a.example.com/a]: invalid value "b c"`},
		{api.KindNodeRule, `{when: "true", labels: {hostfit.dev/a: "${-cpu.sockets}"}}`, `invalid value "-2"`},
		{api.KindNodeRule, `{when: "true", labels: {hostfit.dev/a: "${1 / cpu.cores}"}}`, "division by zero"},
		{api.KindNodeRule, `{when: "true", extendedResources: {hostfit.dev/a: "500m"}}`, "whole quantity"},
		{api.KindNodeRule, `{when: "true", taints: [{key: hostfit.dev/a, effect: NoExecute}]}`, "maxTaintedNodes is required"},
		{api.KindNodeRule, `{when: "true", taints: [{key: hostfit.dev/starting, effect: NoSchedule}]}`, "spec.taints[0].key"},
		{api.KindTuningProfile, `{sysctls: {}}`, "spec.sysctls: unknown field"},
		{api.KindTuningProfile, `{priority: high}`, "spec.priority: wants a whole number"},
		{api.KindTuningProfile, `{sysctl: [a]}`, "spec.sysctl: wants a mapping"},
		{api.KindTuningProfile, `{rollout: {soak: soon}}`, "spec.rollout.soak"},
		{api.KindTuningProfile, `{rollout: {maxConcurrent: 0}}`, "spec.rollout.maxConcurrent"},
		{api.KindTuningProfile, `{sysctl: {vm.swappiness: "${labels.a}"}}`, "spec.sysctl[vm.swappiness]: labels cannot be used here"},
		{api.KindTuningProfile, `{sysctl: {vm.swappiness: "${memory.hugepages['2Mi']}"}}`, "which tuning can change"},
	} {
		r := run(t, rules.Input{}, rule("good", "true"), object(c[0], "bad", c[1]))
		if place := "test.yaml:10: " + c[0] + "/bad: "; r.problems == nil ||
			!strings.HasPrefix(r.problems.Error(), place) || !strings.Contains(r.problems.Error(), c[2]) {
			t.Errorf("%s\n got %v\nwant %s", c[1], r.problems, c[2])
		}
		if r.summary()["good"] != "Matched 1" {
			t.Errorf("%s stopped another rule", c[1])
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	for _, count := range []int{100, 1000} {
		objects := []string{rule("r0", "true")}
		for i := 1; i < count; i++ {
			objects = append(objects, rule(fmt.Sprint("r", i), has(fmt.Sprint("r", i-1))+" && gpus.all(g, g.numaNode == 0)"))
		}
		documents, _ := manifest.Parse("test.yaml", []byte(strings.Join(objects, "")))
		files, _ := decide.ReadFiles(documents)
		catalog := decide.NewCatalog(nil)
		b.Run(fmt.Sprint("compile/", count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				catalog = decide.NewCatalog(nil)
				catalog.SetRules(files.Rules)
			}
		})
		catalog.SetRules(files.Rules)
		in := rules.Input{Scan: &facts.Scan{Facts: facts.Facts{GPUs: make([]facts.GPU, 8)}}}
		b.Run(fmt.Sprint("decide/", count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				catalog.Decide(in)
			}
		})
	}
}
