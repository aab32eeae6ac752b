//go:build host

package host

import "testing"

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
		"one digit": `sed -i 's/"60"/"61"/'`,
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
