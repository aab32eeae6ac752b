package expr_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"hostfit.dev/hostfit/agent/expr"
	"hostfit.dev/hostfit/agent/facts"
)

func scope() expr.Scope {
	return expr.Scope{
		Facts: &facts.Facts{
			CPU:    facts.CPU{Sockets: 2, Flags: []string{"avx2"}},
			Memory: facts.Memory{TotalBytes: 128 << 30},
			GPUs:   []facts.GPU{{Vendor: "10de"}, {Vendor: "10de", NUMANode: 1}},
			NICs:   []facts.NIC{{Name: "eth0", Driver: "mlx5_core"}},
			Kernel: facts.Kernel{Release: "6.12.0-rc1+", Config: map[string]string{"NUMA": "y"}},
		},
		Labels: map[string]string{"myKey1": "3", "myKey2": "5", "pool": "db"},
		Device: "eth0",
	}
}

func TestConditionsSayWhatDecidedThem(t *testing.T) {
	for _, c := range []struct {
		source string
		holds  bool
		reason string
	}{
		{`true`, true, `the condition is true`},
		{`gpus.size() == 2`, true, `gpus.size() is 2, so gpus.size() == 2 is true`},
		{`cpu.sockets > 1 && gpus.size() > 7`, false, `gpus.size() is 2, so gpus.size() > 7 is false`},
		{`cpu.sockets > 2 || "avx2" in cpu.flags`, true, `cpu.flags is ["avx2"], so "avx2" in cpu.flags is true`},
		{`cpu.smt || cpu.sockets == 1`, false, `cpu.smt is false; cpu.sockets is 2, so cpu.sockets == 1 is false`},
		{`labels.glob("myKey*").exists(v, int(v) > 4)`, true,
			`labels.glob("myKey*") is ["3", "5"], so labels.glob("myKey*").exists(v, int(v) > 4) is true`},
		{`labels["zone"] == "a"`, false, `there is no key "zone"`},
		{`!("pool" in labels)`, false, `!("pool" in labels) is false`},
		{`labels[?"zone"].orValue("none") != "a"`, true,
			`labels[?"zone"].orValue("none") is "none", so labels[?"zone"].orValue("none") != "a" is true`},
		{`memory.totalBytes >= quantity("128Gi")`, true,
			`memory.totalBytes is 137438953472 and quantity("128Gi") is 137438953472, so memory.totalBytes >= quantity("128Gi") is true`},
		{`kernel.release.atLeast("6.9")`, true, `kernel.release is "6.12.0-rc1+", so kernel.release.atLeast("6.9") is true`},
		{`gpus.all(g, g.numaNode == 0)`, false, `gpus is a list of 2, so gpus.all(g, g.numaNode == 0) is false`},
		{`disks.all(disk, disk.kind == "nvme")`, true, `disks is [], so disks.all(disk, disk.kind == "nvme") is true`},
	} {
		condition, err := expr.NewCondition(c.source, expr.Labels)
		if err != nil {
			t.Errorf("%s: %v", c.source, err)
			continue
		}
		holds, reason, err := condition.Test(scope())
		if holds != c.holds || reason != c.reason || err != nil {
			t.Errorf("%s\n got %t, %s, %v\nwant %t, %s", c.source, holds, reason, err, c.holds, c.reason)
		}
	}
}

func TestBadConditionsAreRefusedWithTheirCause(t *testing.T) {
	for source, want := range map[string]string{
		`cpu.socket > 1`:                  "undefined field 'socket' (column 4",
		`gpu.size() > 0`:                  "undeclared reference to 'gpu'",
		`cpu.sockets >`:                   "Syntax error",
		"true &&\n  cpu.sockets == \"2\"": "line 2",
		`cpu.sockets`:                     "gives int, not true or false",
		`nic.name == "eth0"`:              "nic cannot be used here",
		`cpu.model.matches("(")`:          "invalid matches argument",
		strings.Repeat("(", 500) + "true" + strings.Repeat(")", 500):                 "recursion",
		strings.Repeat("[1].map(a, ", 95) + "1" + strings.Repeat(")", 95) + " == []": "nested more than 250 deep",
		strings.Repeat("true || ", expr.MaxLength) + "true":                          "size exceeds limit",
	} {
		if _, err := expr.NewCondition(source, expr.Labels); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", source, err, want)
		}
	}
}

func TestCostlyConditionsAreStopped(t *testing.T) {
	const thousand = "lists.range(1000)"
	for _, source := range []string{
		thousand + ".all(a, " + thousand + ".all(b, " + thousand + ".all(c, true)))",
		"lists.range(2000000000).size() > 0",
		`cel.bind(a, "xxxxxxxxxxxxxxxx", cel.bind(b, a.replace("", a), cel.bind(c, b.replace("", b), c.replace("", c).size() > 0)))`,
		"lists.range(16000).distinct().size() > 0",
		"[[1]]" + strings.Repeat(".map(a, a + a)", 40) + "[0].sort().size() > 0",
		"[1]" + strings.Repeat(".map(a, [a, a])", 40) + ".flatten(40).size() > 0",
		`["x"]` + strings.Repeat(".map(a, a + a)", 40) + `[0] != ""`,
		`quantity("1e999999999") > 0`,
		`"%.999999999f".format([1.0]).size() > 0`,
	} {
		condition, err := expr.NewCondition(source, "")
		if err == nil {
			_, _, err = condition.Test(scope())
		}
		if err == nil {
			t.Errorf("%s ran to its end", source)
		}
	}
}

func TestTheLargestFactsAreWithinTheLimits(t *testing.T) {
	large := scope()
	large.Facts.PCI, large.Facts.CPU.Info = make([]facts.PCIDevice, 5000), strings.Repeat("flags : fpu vme\n", 50_000)
	for i := range 20_000 {
		large.Facts.Kernel.Config[strconv.Itoa(i)] = "y"
	}
	condition, err := expr.NewCondition(`"NUMA" in kernel.config && kernel.config.glob("1*").size() > 0 &&
		pci.filter(d, d.vendor == "").size() == 5000 && !cpu.info.contains("Cortex")`, "")
	if err != nil {
		t.Fatal(err)
	}
	if holds, reason, err := condition.Test(large); !holds {
		t.Error(reason, err)
	}
}

func TestReads(t *testing.T) {
	type seen struct {
		Labels      []string
		All, Config bool
		Tunable     string
	}
	for source, want := range map[string]seen{
		`labels.a == "1" && labels["b"] == "2" && "c" in labels && has(labels.d)`: {Labels: []string{"a", "b", "c", "d"}},
		`labels.glob("tier*").size() > 0 && labels[?"e"].hasValue()`:              {Labels: []string{"e", "tier*"}},
		`labels.exists(k, k.startsWith("a"))`:                                     {All: true},
		`labels[cpu.vendor] == "1"`:                                               {All: true},
		`labels.glob(cpu.vendor).size() > 0`:                                      {All: true},
		`kernel.major > 5`:                                                        {},
		`kernel.config.NUMA == "y"`:                                               {Config: true},
		`cel.bind(k, kernel, "NUMA" in k.config)`:                                 {Config: true},
		`numa.nodes.exists(n, n.id > 0)`:                                          {},
		`numa.nodes.exists(n, "2Mi" in n.hugepages)`:                              {Tunable: "numa.nodes.hugepages"},
		`dyn(system)["units"].size() > 0`:                                         {Tunable: "system.units"},
	} {
		condition, err := expr.NewCondition(source, expr.Labels)
		if err != nil {
			t.Fatal(source, err)
		}
		r := condition.Reads
		if diff := cmp.Diff(want, seen{r.Labels, r.AllLabels, r.Fact("kernel.config"), r.Tunable}); diff != "" {
			t.Errorf("%s\n%s", source, diff)
		}
	}
}

func TestTemplates(t *testing.T) {
	for source, want := range map[string]string{
		`plain`:                              "plain",
		`${gpus.size() / cpu.sockets}`:       "1",
		`${nic.driver}-x${cpu.sockets > 1}`:  "mlx5_core-xtrue",
		`${{"}": "a"}["}"]}`:                 "a",
		`${double(memory.totalBytes) * 1e3}`: "137438953472000",
		`${gpus.map(g, g.vendor).distinct().join("-").replace("de", "x")}`: "10x",
		`$${HOME} costs $5`: "${HOME} costs $5",
	} {
		template, err := expr.NewTemplate(source, expr.NIC)
		if err != nil {
			t.Fatal(source, err)
		}
		if got, err := template.Expand(scope()); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
	for source, want := range map[string]string{`${cpu.sockets`: "never closed", `${gpus}`: "not text", `${labels.pool}`: "cannot be used here"} {
		if _, err := expr.NewTemplate(source, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestGlobAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[ab/*?]{0,6}`).Draw(t, "pattern")
		key := rapid.StringMatching(`[ab/]{0,8}`).Draw(t, "key")
		model := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "?", ".").Replace(pattern) + "$")
		if got := expr.Glob(pattern, key); got != model.MatchString(key) {
			t.Fatalf("Glob(%q, %q) is %t", pattern, key, got)
		}
	})
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{`a${cpu.sockets}b`, `$${x}`, `${r'\'}`, `${{"}":1}["}"]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		template, err := expr.NewTemplate(source, expr.Labels)
		if err != nil {
			return
		}
		if got, _ := template.Expand(scope()); !strings.Contains(source, "${") && got != source {
			t.Fatalf("%q became %q", source, got)
		}
	})
}
