package engine

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hostfit.dev/hostfit/tuning/knobs"
)

// coupled gives the bench knobs that no kind knows: two views of a queue's length, and a mode that resets a depth.
func (b *bench) coupled() *bench {
	b.put("vm.spool_len", "100", "vm.spool_len_bytes", "10050", "vm.spool_mode", "0", "vm.spool_depth", "77")
	b.quirk = func(key, value string, write func() error) error {
		number, _ := strconv.Atoi(value)
		switch key {
		case "vm.spool_len":
			b.put("vm.spool_len_bytes", fmt.Sprint(number*100))
		case "vm.spool_len_bytes":
			b.put("vm.spool_len", fmt.Sprint(number/100))
		case "vm.spool_mode":
			b.put("vm.spool_depth", fmt.Sprint(77+number))
		}
		return write()
	}
	return b
}

func TestSideEffectsOfUnknownKnobsAreUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := newBench(t).coupled()
		b.put("vm.spool_depth", rapid.SampledFrom([]string{"77", "78", "5"}).Draw(t, "depth"))
		original := b.files()
		for range rapid.IntRange(1, 4).Draw(t, "steps") {
			keys := rapid.SampledFrom([]string{"", "vm.spool_len: 6,", "vm.spool_len: 100,", "vm.spool_len_bytes: 620,"}).Draw(t, "length") +
				rapid.SampledFrom([]string{"", "vm.spool_mode: 1,", "vm.spool_mode: 2,"}).Draw(t, "mode") +
				rapid.SampledFrom([]string{"", "vm.spool_depth: 9"}).Draw(t, "depth")
			p := b.profile("p", "sysctl: {"+keys+"}")
			b.crashing(rapid.IntRange(0, 20).Draw(t, "crash"), func() {
				must(t, b.step(p).is(Verified).Problem())
				if plan := b.plan(p); plan.Changes() {
					t.Fatalf("a step left something to do\n%s", plan)
				}
			})
		}
		b.crashing(rapid.IntRange(0, 10).Draw(t, "crash in revert"), b.revert)
		b.revert()
		b.expectFiles(original)
	})
}

func TestOnlyWhatMovedStaysInTheJournal(t *testing.T) {
	b := newBench(t).coupled()
	b.step(b.profile("p", `sysctl: {vm.spool_len: 6}`))
	if len(b.engine.journal.Records) != 2 {
		t.Fatalf("the journal holds %v", b.engine.journal.Records)
	}
	b.put("vm.spool_depth", "5")
	b.revert()
	b.expect("vm.spool_depth", "5", "vm.spool_len_bytes", "10050")
}

func TestRevertKeepsSomeoneElsesOtherView(t *testing.T) {
	b := newBench(t).coupled()
	b.step(b.profile("p", `sysctl: {vm.spool_len: 6}`))
	b.put("vm.spool_len_bytes", "650")
	b.enforce().has("vm.spool_len", Left)
	b.expect("vm.spool_len_bytes", "650", "vm.spool_len", "6")
}

func TestSchedulersOwnSettingsComeBackWithIt(t *testing.T) {
	b := newBench(t)
	const queue = "/sys/block/sda/queue/"
	b.put(queue+"scheduler", "[mq-deadline] none", queue+"iosched/read_expire", "100")
	b.quirk = func(key, value string, write func() error) error {
		if key == queue+"scheduler" {
			if must(t, os.RemoveAll(b.path(queue+"iosched"))); value != "none" {
				b.put(queue+"iosched/read_expire", "500")
			}
		}
		return write()
	}
	b.cycle(`sysfs: {` + queue + `scheduler: none}`)

	b.byHand(queue+"scheduler", "none")
	b.cycle(`sysfs: {`+queue+`scheduler: mq-deadline, `+queue+`iosched/read_expire: 200}`, queue+"iosched/read_expire", "200")
}

func TestReplacedDiskDoesNotGetTheOldOriginal(t *testing.T) {
	b := newBench(t)
	const readAhead = "/sys/block/sda/queue/read_ahead_kb"
	b.put(readAhead, "256", "/sys/block/sda/diskseq", "1")
	p := b.profile("p", `sysfs: {`+readAhead+`: 4096}`)
	b.step(p)
	b.put(readAhead, "128", "/sys/block/sda/diskseq", "9")
	b.enforce(p).is(Verified)
	b.revert()
	b.expect(readAhead, "128")
}

func TestDiskSettingsReachStackedDevices(t *testing.T) {
	b := newBench(t)
	queue := func(disk, name string) string { return "/sys/block/" + disk + "/queue/" + name }
	for _, disk := range []string{"sda", "sdb", "sdc", "md0", "dm-0"} {
		b.put(queue(disk, "read_ahead_kb"), "128", queue(disk, "scheduler"), "none")
		if strings.HasPrefix(disk, "sd") {
			b.put(queue(disk, "scheduler"), "[mq-deadline] none")
			b.host.Hardware.Disks = append(b.host.Hardware.Disks, knobs.Device{Name: disk})
		}
	}
	b.put("/sys/block/sda/sda1/partition", "1", "/sys/block/md0/slaves/sda1", "", "/sys/block/md0/slaves/sdb", "",
		"/sys/block/dm-0/slaves/md0", "", "/sys/block/dm-0/dm/name", "vault")
	readAheads := func(source string, want string) {
		t.Helper()
		var pairs []string
		for i, disk := range []string{"sda", "sdc", "md0", "dm-0"} {
			pairs = append(pairs, queue(disk, "read_ahead_kb"), strings.Fields(want)[i])
		}
		b.cycle(source, pairs...)
	}
	readAheads(`disks: [{names: [sda], readAheadKB: 512}]`, "512 128 512 512")
	readAheads(`disks: [{names: ["!dm-*"], readAheadKB: 512}]`, "512 512 512 128")
	readAheads(`disks: [{names: [md0], readAheadKB: 512}]`, "128 128 512 512")
	readAheads(`disks: [{readAheadKB: 512}, {names: [vault], readAheadKB: 8}]`, "512 512 512 8")
	b.cycle(`disks: [{names: [vault], scheduler: none}]`,
		queue("sda", "scheduler"), "none", queue("sdb", "scheduler"), "none", queue("sdc", "scheduler"), "[mq-deadline] none")
}

func TestUSBNICIsChosenOnlyOnPurpose(t *testing.T) {
	b := newBench(t).withNIC()
	const mask = "/sys/class/net/usb0/queues/rx-0/rps_cpus"
	b.put(mask, "00")
	b.host.Hardware.NICs = append(b.host.Hardware.NICs, knobs.Device{Name: "usb0", Driver: "cdc_ether", USB: true})
	b.cycle(`nics: [{rps: 0}, {names: ["!eth0"], rps: 1}]`, mask, "00")
	b.cycle(`nics: [{driver: cdc_ether, rps: 0}]`, mask, "1")
}
