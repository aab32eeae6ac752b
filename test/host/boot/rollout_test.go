//go:build host

package boot

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/test/harness/controlplane"
	"hostfit.dev/hostfit/test/harness/guest"
)

// TestCluster follows one node through each loader. Each step leaves the loader as it found it.
func TestCluster(t *testing.T) {
	eachLoader(t, func(t *testing.T, loader guest.Loader) {
		c := startCluster(t, loader)
		c.follow(
			step{"one apply reboots and a delete takes it back", c.rebootsAndReturns},
			step{"bad lines end on the old one", c.survivesBadLines},
			step{"kills and power cuts up to the soak", c.survivesKillsInATrial},
			step{"a power cut while arming", c.survivesACutWhileArming},
			step{"kills and power cuts in the commit and the removal", c.survivesKillsAfterATrial},
			step{"uninstall takes the arguments out", c.uninstalls},
		)
	})
}

func (c *cluster) rebootsAndReturns(t *testing.T) {
	const arguments = "iommu=pt hugepagesz=2M hugepages=8"
	// Here the controller runs outside the cluster. Its pod would have to start on this node, cordoned as it is.
	tolerated, err := c.plane.Kubectl(t.Context(), "get", "deployment", api.ControllerName, "--namespace", controlplane.Namespace, "-o", "jsonpath={..tolerations}")
	must(t, err)
	mentions(t, tolerated, corev1.TaintNodeUnschedulable)

	c.runPod("")
	manifest := c.apply("Reboot", "5s", arguments)
	c.awaitCordon(true)
	c.awaitState(api.ProfileRebooting)
	pods, err := c.plane.Pods("default").List(t.Context())
	must(t, err, want(len(pods) == 0, "a pod is left at the reboot"), want(!c.isLabelled(), "labelled before the reboot"))
	mentions(t, c.awaitBoot(), arguments)
	c.awaitState(api.ProfileVerified)
	c.awaitCordon(false)
	pages := c.node().Status.Capacity["hugepages-2Mi"]
	must(t, want(c.isLabelled(), "no label"), want(pages.String() == "16Mi", "kubelet counts %s", &pages))
	mentions(t, c.sh("cat /proc/sys/net/sctp/rto_min"), "500")
	mentions(t, c.defaultLine(), "hostfit.begin "+arguments+" hostfit.end")
	c.awaitRebootRequired(false)

	must(t, c.plane.Delete(t.Context(), manifest))
	c.awaitCordon(true)
	must(t, want(c.awaitBoot() == c.line, "the reboot did not bring the old line"))
	c.awaitOldFiles()
	must(t, want(!c.isLabelled(), "the label is left"))
}

func (c *cluster) survivesBadLines(t *testing.T) {
	for _, bad := range []badLine{panicsUnder(c.loader), endsInEmergency, stopsKubelet} {
		before := len(c.Console())
		c.apply("Reboot", "5s", bad.argument)
		c.awaitCordon(true)
		if bad == stopsKubelet {
			mentions(t, c.awaitBoot(), bad.argument)
			c.await("a Node that is not Ready", func() error { return want(!c.hasCondition(corev1.NodeReady), "it is Ready") })
		}
		c.awaitOldLine()
		mentions(t, c.Console()[before:], bad.console)
		c.awaitFailure("came back without")
		t.Log("back from", bad.argument)
	}

	// A new agent reads all its state again, does other work, and asks for no other turn.
	c.signalAgent("KILL", now)
	other := profile("other", "sysctl: {vm.swappiness: 7}", "rollout: {soak: 5s}")
	must(t, c.plane.Apply(t.Context(), other))
	c.await("another profile", func() error { return want(c.node().Labels[api.ProfileLabelPrefix+"other"] == "true", "no label") })
	must(t, want(!c.node().Spec.Unschedulable, "the line is tried again"))
	c.awaitFailure("came back without")
}

// These are bash conditions that hold in the guest from some moment of a rollout on.
const (
	now            = "true"
	armingBegins   = "[[ -e /etc/systemd/system/hostfit-fallback.service ]]"
	loaderIsEdited = "[[ -e /boot/grub/.hostfit-partial || -e /efi/loader/entries/.hostfit-partial ]]"
	armed          = `[[ $(</var/lib/hostfit/boot.json) == *'"armedIn"'* ]]`
	removalBegins  = `[[ $(</var/lib/hostfit/boot.json) != *'"default":'* ]]`
)

func commitBegins(argument string) string {
	return `[[ $(</var/lib/hostfit/boot.json) == *'"default":'*'` + argument + `'*'"unfinished":true'* ]]`
}

// signalAgent waits for an agent and then for a condition, and signals the agent at once. The second wait starts no
// program, since that takes an emulated CPU longer than some steps last.
func (c *cluster) signalAgent(signal, condition string) {
	c.t.Helper()
	c.sh(`until agent=$(pidof hostfit); do sleep 2; done
		exec 3<> <(:)
		until ` + condition + `; do read -t 0.05 -u 3 || true; done
		kill -` + signal + ` $agent`)
	c.t.Logf("%s for the agent when %s", signal, condition)
}

// cutPowerWhen stops the agent first, so that it gets no further while the power goes.
func (c *cluster) cutPowerWhen(condition string) (line string) {
	c.t.Helper()
	c.signalAgent("STOP", condition)
	return c.cutPower()
}

func (c *cluster) survivesKillsInATrial(t *testing.T) {
	c.runPod("example.com/hold")
	c.apply("Reboot", "1h", "iommu=pt")
	c.awaitState(api.ProfileDraining)
	c.plane.KillController()
	must(t, c.plane.StartController(t.Context()))
	if c.loader == guest.GRUB { // No loader is touched yet, so each gets one of the two faults.
		must(t, want(c.cutPower() == c.line, "a line was armed before the drain had ended"))
	} else {
		c.signalAgent("KILL", now)
	}
	must(t, want(c.node().Spec.Unschedulable, "the drain was given up"))
	must(t, c.plane.Pods("default").Patch(t.Context(), "workload", "{metadata: {finalizers: null}}"))

	c.signalAgent("KILL", armingBegins)
	c.plane.KillController()
	mentions(t, c.cutPowerWhen(armed), "iommu=pt")
	must(t, c.plane.StartController(t.Context()))

	c.awaitState(api.ProfileSoaking)
	c.signalAgent("KILL", now)
	c.plane.KillController()
	must(t, want(c.cutPowerWhen(now) == c.line, "an unproven line has had a second boot"), c.plane.StartController(t.Context()))
	c.awaitFailure("restarted during the soak")
}

func (c *cluster) survivesACutWhileArming(t *testing.T) {
	c.apply("Reboot", "1h", "iommu.strict=1")
	must(t, want(c.cutPowerWhen(loaderIsEdited) == c.line, "a line that was half armed was booted"))
	c.awaitFailure("came back without")
}

func (c *cluster) survivesKillsAfterATrial(t *testing.T) {
	// With Write someone else reboots, and the node is never cordoned.
	c.apply("Write", "5s", "iommu=nopt")
	c.awaitRebootRequired(true)
	must(t, want(!c.node().Spec.Unschedulable, "cordoned for a profile that only writes"))
	mentions(t, c.reboot(), "iommu=nopt")
	c.signalAgent("KILL", commitBegins("iommu=nopt"))
	c.awaitDefaultLine("iommu=nopt")
	c.awaitState(api.ProfileVerified)
	c.awaitRebootRequired(false)

	// Either line is proven when the power fails. If the old one comes up, a reboot is asked for and not made.
	manifest := c.apply("Reboot", "5s", "iommu=pt")
	mentions(t, c.awaitBoot(), "iommu=pt")
	c.plane.KillController()
	line := c.cutPowerWhen(commitBegins("iommu=pt"))
	must(t, c.plane.StartController(t.Context()))
	must(t, want(strings.Contains(line, "hostfit.begin iommu=") && !strings.Contains(line, "hostfit.trial"), "the host came up with %s", line))
	c.awaitCordon(false)
	c.awaitDefaultLine("iommu=pt")
	c.awaitRebootRequired(!strings.Contains(line, "iommu=pt"))

	// The same holds for a removal.
	must(t, c.plane.Delete(t.Context(), manifest))
	must(t, want(c.awaitBoot() == c.line, "the reboot did not bring the old line"))
	c.line = c.cutPowerWhen(removalBegins + " && " + loaderIsEdited)
	c.awaitOldFiles()
	c.awaitRebootRequired(strings.Contains(c.line, "hostfit.begin"))
}

func (c *cluster) uninstalls(t *testing.T) {
	const argument = "iommu.forcedac=1"
	c.apply("Reboot", "5s", argument)
	mentions(t, c.awaitBoot(), argument)
	c.awaitDefaultLine(argument)
	c.awaitCordon(false)

	_, err := c.plane.Hostfit(t.Context(), "uninstall")
	must(t, err, want(!c.isLabelled(), "the label is left"), want(c.asksForReboot(), "no reboot is asked for"))
	c.hasItsOldFiles()
	mentions(t, c.cmdline(), argument)
	line := c.reboot()
	must(t, want(!strings.Contains(line, "hostfit"), "after a reboot the line is %s", line))
}
