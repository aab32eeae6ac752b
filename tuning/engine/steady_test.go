package engine

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"hostfit.dev/hostfit/tuning/spec"
)

// steadyBench has a set in force, and an engine that has found nothing to do.
func steadyBench(t *testing.T) (*bench, spec.Profile) {
	b := newBench(t)
	b.put("net.ipv4.conf.eth0.arp_ignore", "0", "/proc/meminfo", "MemTotal: 16777216 kB\nMemFree: 9000000 kB")
	b.host.Evaluator = answers{"${swap}": "10"}
	profile := b.profile("p", `sysctl: {vm.swappiness: "${swap}", vm.dirty_bytes: ">=4096", net.ipv4.conf.*.arp_ignore: "1"}`)
	b.step(profile).is(Verified)
	b.enforce(profile).is(Verified)
	return b, profile
}

func TestSteadyHostIsOnlyRead(t *testing.T) {
	b, profile := steadyBench(t)
	first := b.engine.steady
	b.put("/proc/meminfo", "MemTotal: 16777216 kB\nMemFree: 8000000 kB")
	b.plan(profile)
	b.enforce(profile).is(Verified).has("vm.swappiness", Verified)
	if first == nil || b.engine.steady != first {
		t.Error("the profiles were evaluated again, although nothing that they depend on had changed")
	}
}

func TestSteadyHostNoticesEveryChange(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*bench)
		expect func(*bench, checked)
	}{
		"drift": {
			func(b *bench) { b.put("vm.swappiness", "33") },
			func(b *bench, _ checked) { b.expectWrites("vm.swappiness=10") },
		},
		"a new match of a glob": {
			func(b *bench) { b.put("net.ipv4.conf.eth1.arp_ignore", "0") },
			func(b *bench, _ checked) { b.expect("net.ipv4.conf.eth1.arp_ignore", "1") },
		},
		"a knob that has gone": {
			func(b *bench) { must(b.t, os.Remove(b.path("vm.swappiness"))) },
			func(_ *bench, plan checked) { plan.is(Pending) },
		},
		"other facts": {
			func(b *bench) { b.host.Evaluator = answers{"${swap}": "20"} },
			func(b *bench, _ checked) { b.expectWrites("vm.swappiness=20") },
		},
		"a file that is no knob": {
			func(b *bench) { b.put("/etc/sysctl.d/50-swap.conf", "vm.swappiness = 1") },
			func(_ *bench, plan checked) { plan.says("/etc/sysctl.d/50-swap.conf") },
		},
		"a reboot that leaves the values as wanted": {
			func(b *bench) { b.put("kernel.random.boot_id", "second") },
			func(b *bench, plan checked) {
				if original := plan.has("vm.swappiness", Verified).Original; original != "10" {
					b.t.Fatalf("the original is %s, which is from the boot before", original)
				}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b, profile := steadyBench(t)
			test.change(b)
			test.expect(b, b.enforce(profile))
		})
	}
}

// Two hosts have the same history, and the engine of the second always evaluates its profiles.
func TestSteadyRunChangesNoResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quick, full := newBench(t), newBench(t)
		quick.quirk, full.quirk = quick.likeLinux, full.likeLinux
		set := drawSet(t, quick)
		both := func(do func(*bench)) { do(quick); do(full) }
		t.Repeat(map[string]func(*rapid.T){
			"edit": func(t *rapid.T) { set = drawSet(t, quick) },
			"step": func(*rapid.T) { both(func(b *bench) { b.step(set...) }) },
			"drift": func(t *rapid.T) {
				key := rapid.SampledFrom([]string{"vm.swappiness", "vm.max_map_count", "vm.min_free_kbytes"}).Draw(t, "key")
				both(func(b *bench) { b.put(key, "77") })
			},
			"wait": func(t *rapid.T) {
				wait := rapid.SampledFrom([]time.Duration{firstPause, holdTime}).Draw(t, "wait")
				both(func(b *bench) { b.clock = b.clock.Add(wait) })
			},
			"": func(t *rapid.T) {
				full.engine.steady = nil
				if diff := cmp.Diff(full.enforce(set...).String(), quick.enforce(set...).String()); diff != "" {
					t.Fatalf("the plans differ (-evaluated +reused):\n%s", diff)
				}
				quick.expectFiles(full.files())
			},
		})
	})
}
