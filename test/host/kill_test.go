//go:build host

package host

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hostfit.dev/hostfit/test/harness/tools"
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
	return fmt.Sprintf("mkdir -p %s; timeout 15 taskset 2 chrt --fifo --reset-on-fork 1 tripwire %d %s %s\n", stateFolder, n, strings.Join(folders, ":"), command)
}

// tangledSpecs share knobs, and have some that move others. The last stands for no profile.
var tangledSpecs = []string{
	`sysctl: {vm.swappiness: 1, vm.dirty_bytes: 100000000, net.ipv4.tcp_rmem: 4096 65536 1000000}
		transparentHugepages: {enabled: never}
		disks: [{names: [vdb], readAheadKB: 512, queueDepth: 32}]
		nics: [{names: [intel0], txQueueLength: 500}]`,
	`sysctl: {vm.swappiness: 2, vm.dirty_ratio: 33, vm.min_free_kbytes: 30000, vm.stat_interval: 3}
		transparentHugepages: {enabled: madvise, defrag: never}
		disks: [{names: [vdb], readAheadKB: 256}]`,
	"",
}

// killRepeatedly moves between the specs at random, and kills the program that makes each move at one of its first
// changes. prepare gives the program's command line.
func killRepeatedly(t *testing.T, kills, changes int, prepare func(spec string) string) {
	const killsBetweenChecks = 20
	folders := []string{stateFolder, "/proc/sys/vm", "/proc/sys/net/ipv4", "/sys/kernel/mm/transparent_hugepage", "/sys/block/vdb/queue"}
	installTripwire(t)
	revertLater(t)
	before, random := state(t), rand.New(rand.NewPCG(1, 2))
	for killed, missed, i := 0, 0, 0; killed < kills && !t.Failed(); {
		i = (i + 1 + random.IntN(len(tangledSpecs)-1)) % len(tangledSpecs)
		result, err := vm.Exec(t.Context(), tripwire(1+random.IntN(changes), folders, prepare(tangledSpecs[i])))
		must(t, err, want(missed < kills, "too few kills land: %+v", result))
		if result.Stdout != "killed" {
			missed++
			continue
		}
		// A lost original stays lost, since nothing else knows it. So one check covers all the kills before it.
		if killed++; killed%killsBetweenChecks == 0 || killed == kills {
			sh(t, "hostfit revert")
			unchanged(t, fmt.Sprintf("reverted after %d kills", killed), before)
			t.Logf("%d kills have landed, and %d came too late", killed, missed)
		}
	}
}

func TestKillingACommandLosesNoOriginal(t *testing.T) {
	killRepeatedly(t, 20, 18, func(spec string) string {
		if spec == "" {
			return commandLine("revert")
		}
		return commandLine("apply", profile("tangled", spec))
	})
}

func TestKillingTheAgentLosesNoOriginal(t *testing.T) {
	ctx := t.Context()
	must(t, plane.Install(ctx), plane.AddNode(ctx, "killed", nil))
	must(t, vm.InstallKubeconfig(ctx, plane.Kubeconfig, "/run/kubeconfig"))
	kills, round := 200, 0
	if testing.Short() {
		kills = 10
	}
	killRepeatedly(t, kills, 21, func(spec string) string {
		// A knob with a new value each time gives the agent a whole step to take, wherever the last kill has left it.
		round++
		profiles := profile("counter", fmt.Sprintf("sysctl: {vm.vfs_cache_pressure: %d}", 100+round))
		if spec != "" {
			profiles += profile("tangled", spec)
		}
		must(t, plane.Profiles().DeleteAll(ctx), plane.Apply(ctx, profiles))
		return "hostfit agent --node-name killed --kubeconfig /run/kubeconfig"
	})
	must(t, plane.Profiles().DeleteAll(ctx), plane.Nodes().Delete(ctx, "killed"))
}
