package engine

import (
	"os"
	"syscall"
	"testing"
	"time"

	"hostfit.dev/hostfit/tuning/spec"
	"hostfit.dev/hostfit/tuning/state"
)

func rejecting(key string, err error) func(string, string, func() error) error {
	return func(written, _ string, write func() error) error {
		if written == key {
			return err
		}
		return write()
	}
}

func TestApplyAndRevertExactly(t *testing.T) {
	b := newBench(t)
	must(t, os.WriteFile(b.path("vm.swappiness"), []byte("60"), 0o644))
	before := b.files()
	db := b.profile("db", `{sysctl: {vm.swappiness: 1, net.ipv4.tcp_rmem: 4096 131072 16777216}, transparentHugepages: {enabled: never}}`)

	plan := b.plan(db).is(Differs)
	if knob := plan.has("vm.swappiness", Differs); knob.Current != "60" || knob.Wanted != "1" || knob.Profile != "db" || !plan.Changes() {
		t.Fatalf("%+v", knob)
	}
	b.expectFiles(before)

	if knob := b.step(db).is(Verified).has(thpEnabled, Verified); knob.Original != "madvise" || !knob.Written {
		t.Fatalf("%+v", knob)
	}
	b.expect("vm.swappiness", "1", thpEnabled, "never")
	b.restart()
	b.revert()
	b.expectFiles(before)
	if len(b.engine.journal.Records) > 0 {
		t.Fatalf("the journal still holds %v", b.engine.journal.Records)
	}
}

func TestNothingIsWrittenWhenNothingDiffers(t *testing.T) {
	b := newBench(t)
	p := b.profile("p", `{include: [network-latency], sysctl: {vm.max_map_count: ">=262144"}}`)
	b.step(p).is(Verified)
	journal := b.path("/" + state.DefaultDir + "/journal.json")
	saved, err := os.Stat(journal)
	must(t, err)
	b.restart()
	for _, run := range []func(...spec.Profile) checked{b.step, b.enforce, b.plan} {
		b.clock = b.clock.Add(time.Hour)
		run(p).is(Verified)
		b.expectWrites()
		if now, err := os.Stat(journal); err != nil || !os.SameFile(saved, now) {
			t.Fatal("the journal was written again")
		}
	}
}

func TestOneChangedLineTouchesOneKnob(t *testing.T) {
	b := newBench(t)
	b.step(b.profile("p", `sysctl: {vm.swappiness: 1, vm.max_map_count: 100000}`))
	b.step(b.profile("p", `sysctl: {vm.swappiness: 2, vm.max_map_count: 100000}`)).is(Verified)
	b.expectWrites("vm.swappiness=2")
	b.step(b.profile("p", `sysctl: {vm.swappiness: 2}`)).is(Verified).has("vm.max_map_count", Restored)
	b.expectWrites("vm.max_map_count=65530")
}

func TestFailedStepGoesBackToThePreviousValues(t *testing.T) {
	for name, c := range map[string]struct {
		err   error
		state State
	}{"invalid": {syscall.EINVAL, Failed}, "ignored": {nil, Unsupported}, "denied": {syscall.EPERM, Denied}, "read-only": {syscall.EROFS, Denied}} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			original := b.files()
			b.step(b.profile("a", `sysctl: {vm.swappiness: 1, vm.dirty_ratio: 5}`))
			before := b.files()
			b.quirk = rejecting("vm.max_map_count", c.err)
			plan := b.step(b.profile("a", `{sysctl: {vm.swappiness: 2}, transparentHugepages: {enabled: never}}`), b.profile("b", `sysctl: {vm.max_map_count: 70000}`))
			plan.is(Differs, Failed).says("undone", "vm.max_map_count").has("vm.max_map_count", c.state)
			b.expectFiles(before)
			b.restart()
			b.revert()
			b.expectFiles(original)
		})
	}
}

func TestEnforceIsBestEffort(t *testing.T) {
	b := newBench(t)
	b.quirk = rejecting("vm.max_map_count", syscall.EINVAL)
	p := b.profile("p", `sysctl: {vm.max_map_count: 70000, vm.swappiness: 1, net.bridge.bridge-nf-filter-vlan-tagged: 1}`)
	b.enforce(p).is(Failed)
	b.expect("vm.swappiness", "1")
	b.quirk = nil
	b.enforce(p).is(Pending).says("br_netfilter")
	b.put("net.bridge.bridge-nf-filter-vlan-tagged", "0")
	b.enforce(p).is(Verified)
}

func TestRefusedProfileKeepsItsKnobsAndBlocksNoOther(t *testing.T) {
	b := newBench(t)
	b.step(b.profile("a", `{priority: 9, sysctl: {vm.swappiness: 1}}`))
	plan := b.step(b.profile("a", `{priority: 9, sysctl: {vm.swappiness: 2, vm.no_such: 1}}`), b.profile("b", `sysctl: {vm.swappiness: 3, vm.max_map_count: 70000}`))
	plan.is(Refused, Verified).says("spec.sysctl[vm.no_such]", "missing")
	b.expectWrites("vm.max_map_count=70000")
}

func TestWaysOfLackingAKnob(t *testing.T) {
	b := newBench(t)
	b.put("kernel.nmi_watchdog", "1")
	b.quirk = rejecting("kernel.nmi_watchdog", syscall.Errno(524))
	p := b.profile("p", `sysctl: {-vm.no_such: 1, -net.netfilter.nf_conntrack_max: 9000, -kernel.nmi_watchdog: 0, vm.swappiness: 1}`)
	plan := b.step(p).is(Verified)
	plan.has("vm.no_such", Unsupported)
	plan.has("kernel.nmi_watchdog", Unsupported)
	plan.has("net.netfilter.nf_conntrack_max", Pending)
	if b.plan(p).Changes() {
		t.Fatal("a write that the kernel does not support is still planned")
	}
	b.step(b.profile("p", `sysctl: {net.netfilter.nf_conntrack_max: 9000}`)).is(Refused).says("nf_conntrack is loaded")

	b.quirk = rejecting("vm.max_map_count", syscall.EACCES)
	b.step(b.profile("p", `sysctl: {-vm.max_map_count: 10000}`)).is(Failed).has("vm.max_map_count", Denied)
}

func TestPrioritiesAndTies(t *testing.T) {
	b := newBench(t)
	plan := b.step(
		b.profile("z", `sysctl: {vm.swappiness: 3, vm.max_map_count: 30000}`),
		b.profile("a", `sysctl: {vm/swappiness: 2, vm.max_map_count: 20000}`),
		b.profile("m", `{priority: 1, sysctl: {vm.swappiness: 1}}`))
	plan.is(Verified, Verified, Verified).says("tie: profiles a and z", "vm.max_map_count")
	b.expectWrites("vm.max_map_count=20000", "vm.swappiness=1")
	if knob := plan.has("vm.swappiness", Verified); knob.Profile != "m" || len(knob.Overridden) != 2 {
		t.Fatalf("%+v", knob)
	}
}

func TestAgreeingProfilesShareAFailure(t *testing.T) {
	b := newBench(t)
	b.quirk = rejecting("vm.swappiness", syscall.EINVAL)
	b.enforce(b.profile("a", `sysctl: {vm.swappiness: 1}`), b.profile("b", `sysctl: {vm.swappiness: 1}`)).is(Failed, Failed)
}

func TestBounds(t *testing.T) {
	b := newBench(t)
	floor := func(n string) spec.Profile { return b.profile("p", `sysctl: {vm.max_map_count: ">=`+n+`"}`) }
	b.step(floor("1000")).is(Verified)
	b.expectWrites()
	b.step(floor("262144"))
	b.step(floor("100000"))
	b.expect("vm.max_map_count", "100000")
	b.step(floor("1000"))
	b.expect("vm.max_map_count", "65530")

	b.put("vm.max_map_count", "999999")
	b.enforce(floor("1000")).is(Verified)
	b.revert()
	b.expect("vm.max_map_count", "999999")

	b.step(b.profile("p", `sysctl: {net.ipv4.tcp_rmem: ">=8192 8192", vm.swappiness: "<=10"}`)).is(Verified)
	b.expect("net.ipv4.tcp_rmem", "8192 131072 6291456", "vm.swappiness", "10")
}

func TestUndoLeavesSomeoneElsesValue(t *testing.T) {
	b := newBench(t)
	b.step(b.profile("p", `sysctl: {vm.swappiness: 1, vm.max_map_count: 70000}`))
	b.put("vm.swappiness", "33")
	b.enforce().has("vm.swappiness", Left)
	b.expect("vm.swappiness", "33", "vm.max_map_count", "65530")
}

func TestDriftOfAKnobThatNeededNoWrite(t *testing.T) {
	b := newBench(t)
	p := b.profile("p", `sysctl: {vm.swappiness: 60}`)
	b.step(p)
	b.put("vm.swappiness", "33")
	if plan := b.enforce(p).is(Verified); plan.Repairs != 1 {
		t.Fatal(plan)
	}
	b.revert()
	b.expect("vm.swappiness", "60")
}

func TestFailedRestoreIsKeptForTheNextTry(t *testing.T) {
	b := newBench(t)
	b.step(b.profile("p", `sysctl: {vm.swappiness: 1}`))
	b.quirk = rejecting("vm.swappiness", syscall.EROFS)
	b.enforce().says("restoring vm.swappiness")
	b.quirk = nil
	b.revert()
	b.expect("vm.swappiness", "60")
}

func TestNewBootMeansNewOriginals(t *testing.T) {
	b := newBench(t)
	p := b.profile("p", `sysctl: {vm.swappiness: 1}`)
	b.step(p)
	b.put("kernel.random.boot_id", "second", "vm.swappiness", "45")
	b.restart()
	b.enforce(p).is(Verified)
	b.revert()
	b.expect("vm.swappiness", "45")
}

func TestRivalMakesAKnobContested(t *testing.T) {
	b := newBench(t)
	const key = "net.netfilter.nf_conntrack_max"
	b.put(key, "131072")
	p := b.profile("p", `sysctl: {`+key+`: 1048576, vm.swappiness: 1}`)
	b.step(p)
	rival := func(after time.Duration) checked {
		b.clock = b.clock.Add(after)
		b.put(key, "131072")
		return b.enforce(p)
	}
	for range maxRepairs {
		rival(time.Second).is(Verified)
	}
	rival(time.Second).is(Contested)
	b.restart()
	rival(time.Second).is(Contested).has(key, Contested)
	b.expectWrites()
	rival(firstPause).is(Contested)
	b.expectWrites(key + "=1048576")
	rival(firstPause).is(Contested)
	b.expectWrites()
	rival(firstPause).is(Contested)
	b.expectWrites(key + "=1048576")

	b.clock = b.clock.Add(holdTime / 2)
	b.enforce(p).is(Contested)
	b.clock = b.clock.Add(holdTime)
	b.enforce(p).is(Verified)
	rival(time.Second).is(Verified)
}

func TestQuickRivalUndoesNoStep(t *testing.T) {
	b := newBench(t)
	b.step(b.profile("a", `sysctl: {vm.swappiness: 1}`))
	b.put("vm.swappiness", "60")
	b.quirk = rejecting("vm.swappiness", nil)
	must(t, b.step(b.profile("a", `sysctl: {vm.swappiness: 1}`), b.profile("b", `sysctl: {vm.max_map_count: 70000}`)).is(Contested, Verified).Err)
}

func TestUnknownStaysAsItIs(t *testing.T) {
	b := newBench(t)
	p := b.profile("p", `
sysctl: {vm.swappiness: 10, vm.dirty_ratio: 5, vm.max_map_count: "${pages}"}
parts: [{when: big, sysctl: {vm.swappiness: 1}}]`)
	weak := b.profile("weak", `{priority: -1, sysctl: {vm.max_map_count: 30000}}`)
	b.host.Evaluator = answers{"big": "true", "${pages}": "4.194304e+06"}
	b.step(p, weak).is(Verified, Verified)
	b.expect("vm.swappiness", "1", "vm.max_map_count", "4194304")

	b.host.Evaluator = answers{}
	b.restart()
	b.put("vm.dirty_ratio", "9")
	b.enforce(p, weak).is(Unknown, Verified).has("vm.swappiness", Unknown)
	b.expectWrites("vm.dirty_ratio=5")

	b.host.Evaluator = answers{"big": "false", "${pages}": "4194304"}
	b.enforce(p, weak).is(Verified, Verified)
	b.expectWrites("vm.swappiness=10")
}
