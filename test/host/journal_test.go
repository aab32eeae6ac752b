//go:build host

package host

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"hostfit.dev/hostfit/test/tools"
)

// never is a count of changes that no command reaches.
const never = 1 << 20

func installTripwire(t *testing.T) {
	t.Helper()
	program := filepath.Join(t.TempDir(), "tripwire")
	_, err := tools.Output(exec.CommandContext(t.Context(), "go", "build", "-o", program, "./tripwire"))
	must(t, err, vm.Install(t.Context(), program, "/usr/local/bin/tripwire"))
}

// tripwire is a script that kills a command at its nth change in the folders, or prints how many it made.
func tripwire(n int, folders []string, command string) string {
	return fmt.Sprintf("mkdir -p %s; taskset 2 chrt --fifo --reset-on-fork 1 tripwire %d %s %s\n", stateFolder, n, strings.Join(folders, ":"), command)
}

// The commands write through the same engine and journal as the agent, and start in a fraction of its time.
func TestSIGKILLLosesNoOriginal(t *testing.T) {
	const kills, killsBetweenChecks = 200, 25
	commands := []string{
		commandLine("apply", profile("one", `sysctl: {vm.swappiness: 1, vm.dirty_bytes: 100000000, net.ipv4.tcp_rmem: 4096 65536 1000000}
			transparentHugepages: {enabled: never}
			disks: [{names: [vdb], readAheadKB: 512, queueDepth: 32}]
			nics: [{names: [intel0], txQueueLength: 500}]`)),
		commandLine("apply", profile("other", `sysctl: {vm.swappiness: 2, vm.dirty_ratio: 33, vm.min_free_kbytes: 30000, vm.stat_interval: 3}
			transparentHugepages: {enabled: madvise, defrag: never}
			disks: [{names: [vdb], readAheadKB: 256}]`)),
		commandLine("revert"),
	}
	folders := []string{stateFolder, "/proc/sys/vm", "/proc/sys/net/ipv4", "/sys/kernel/mm/transparent_hugepage", "/sys/block/vdb/queue"}
	installTripwire(t)
	revertLater(t)
	before := state(t)

	changes := make([]int, len(commands))
	for i, command := range commands {
		var err error
		changes[i], err = strconv.Atoi(sh(t, tripwire(never, folders, command)))
		must(t, err)
	}
	t.Logf("undisturbed, the commands make %v changes", changes)

	// A lost original stays lost, since nothing else knows it. So one check covers all the kills before it.
	random := rand.New(rand.NewPCG(1, 2))
	for killed, i := 0, 0; killed < kills && !t.Failed(); {
		var script strings.Builder
		for range killsBetweenChecks {
			i = (i + 1 + random.IntN(len(commands)-1)) % len(commands)
			script.WriteString(tripwire(1+random.IntN(changes[i]), folders, commands[i]))
		}
		landed := strings.Count(sh(t, script.String()+"hostfit revert"), "killed")
		must(t, want(landed > 0, "no kill landed"))
		killed += landed
		unchanged(t, fmt.Sprintf("reverted after %d kills", killed), before)
	}
}

func TestUnwritableStateFolderStopsTuning(t *testing.T) {
	for name, c := range map[string]struct{ spoil, cause string }{
		"full":      {"cat /dev/zero >" + stateFolder + "/filler || true", "no space left"},
		"read-only": {"mount -o remount,ro " + stateFolder, "read-only"},
	} {
		t.Run(name, func(t *testing.T) {
			installTripwire(t)
			sh(t, "mkdir -p "+stateFolder+"; mount -t tmpfs -o size=64k small "+stateFolder)
			t.Cleanup(func() { sh(t, "umount "+stateFolder) })
			sh(t, "hostfit revert; "+c.spoil)

			apply := commandLine("apply", profile("any", "sysctl: {vm.swappiness: 1}"))
			result, err := vm.Exec(t.Context(), tripwire(never, []string{"/proc/sys/vm"}, apply))
			must(t, err)
			equal(t, "writes to the kernel", result.Stdout, "0")
			mentions(t, result.Stderr, "exit status 1", c.cause)
		})
	}
}

func TestDamagedJournalIsNotTakenForEmpty(t *testing.T) {
	for name, damage := range map[string]string{
		"emptied":   "truncate -s 0",
		"cut short": "truncate -s -20",
		"one digit": "sed -i s/60/61/",
	} {
		t.Run(name, func(t *testing.T) {
			revertLater(t)
			hostfit(t, 0, "apply", profile("first", "sysctl: {vm.swappiness: 1}"))
			journal := sh(t, "ls "+stateFolder+"/journal*")
			sh(t, "cp "+journal+" /run/intact; "+damage+" "+journal)
			t.Cleanup(func() { sh(t, "cp /run/intact "+journal) })

			mentions(t, hostfit(t, 1, "revert"), journal, "damaged")
			mentions(t, hostfit(t, 1, "apply", profile("second", "sysctl: {vm.swappiness: 2}")), journal, "damaged")
			equal(t, "vm.swappiness", sysctls(t, "vm.swappiness"), "1")
		})
	}
}

func TestRevertLeavesWhatSomeoneElseChanged(t *testing.T) {
	t.Cleanup(func() { sh(t, "sysctl vm.swappiness=60") })
	hostfit(t, 0, "apply", profile("two", "sysctl: {vm.swappiness: 1, vm.vfs_cache_pressure: 50}"))
	sh(t, "sysctl vm.swappiness=33")
	hostfit(t, 0, "revert")
	equal(t, "values", sysctls(t, "vm.swappiness vm.vfs_cache_pressure"), "33 100")
}
