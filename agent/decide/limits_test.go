package decide_test

import (
	"fmt"
	"strings"
	"testing"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/decide"
	"hostfit.dev/hostfit/agent/facts"
	"hostfit.dev/hostfit/agent/rules"
)

// longCondition is true, and counts as 16,000 characters. The number makes it differ from the others.
func longCondition(number int) string {
	return fmt.Sprintf("%-15980s", fmt.Sprint("cpu.sockets > -", number))
}

func TestOnlyTheRulesThatDoNotFitAreInvalid(t *testing.T) {
	var objects []string
	want := map[string]string{}
	for i := range 20 {
		name := fmt.Sprint("long-", i)
		if objects, want[name] = append(objects, rule(name, longCondition(i))), "Matched 1"; i >= rules.MaxSize/16000 {
			want[name] = "Invalid 0"
		}
	}
	manyValues := object(api.KindNodeRule, "many", `{when: "true", annotations: {hostfit.dev/a: "`+strings.Repeat("${1}", 20000)+`"}}`)
	want["many"], want["small"] = "Invalid 0", "Matched 1"
	r := run(t, rules.Input{}, append(append([]string{manyValues}, objects...), rule("small", "true"))...)
	r.expect(t, want)
	if !strings.Contains(r.problems(), "all rules together may have 200000") {
		t.Errorf("the reasons do not name the limit: %s", r.problems())
	}
}

func TestTheSameRulesFitWhateverCameBefore(t *testing.T) {
	var all []string
	for i := range 16 {
		all = append(all, rule(fmt.Sprint("long-", i), longCondition(i)))
	}
	catalog := decide.NewCatalog(nil)
	in := rules.Input{Scan: &facts.Scan{}}
	// The newest rules fit, are pushed out by older ones, and get their places back.
	for _, first := range []int{8, 0, 0, 2, 8} {
		catalog.SetRules(parse(t, api.KindNodeRule, all[first:]))
		got, fresh := result{catalog.Decide(in)}, run(t, in, all[first:]...)
		if got.expect(t, fresh.summary()); got.problems() != fresh.problems() || (got.problems() == "") != (first == 8) {
			t.Errorf("from rule %d on, the problems are %q, and %q in a new catalog", first, got.problems(), fresh.problems())
		}
	}
}

func TestOnlyTheProfilesThatDoNotFitAreInvalid(t *testing.T) {
	var objects []string
	want := map[string]string{"shared-1": "true", "shared-2": "true", "computed": "invalid", "small": "true"}
	computed := func(name string, number int) string {
		return object(api.KindTuningProfile, name, fmt.Sprintf(`{nodes: {all: true}, sysctl: {vm.swappiness: "${%-1500d}"}}`, number))
	}
	for i := range 5 {
		name := fmt.Sprint("long-", i)
		if objects, want[name] = append(objects, profile(name, fmt.Sprintf("{when: %q}", longCondition(i)))), "true"; i >= 3 {
			want[name] = "invalid"
		}
	}
	// The same text is compiled once, and so counts once.
	objects = append(objects, computed("shared-1", 1), computed("shared-2", 1), computed("computed", 2), profile("small", "{all: true}"))
	run(t, rules.Input{}, objects...).expect(t, want)
}
