//go:build host

package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"hostfit.dev/hostfit/agent/topology/nrt"
	"hostfit.dev/hostfit/test/harness/controlplane"
	"hostfit.dev/hostfit/test/harness/guest"
	"hostfit.dev/hostfit/test/harness/tools"
)

// nfdUpdaterVariable names the environment variable with the path of a static nfd-topology-updater.
const nfdUpdaterVariable = "NFD_TOPOLOGY_UPDATER"

// kubeletSettings are those that the tests vary.
type kubeletSettings struct {
	policy, scope, reservedCPUs string
	fullCoresOnly               bool
	// hugepages is the number of 2 MiB pages on each NUMA node.
	hugepages int
}

var singleNUMANode = kubeletSettings{policy: "single-numa-node", scope: "container", reservedCPUs: "0,1", hugepages: 32}

// TestTopology runs the agent beside a kubelet with static policies and a device plugin. Each step builds on those before it.
func TestTopology(t *testing.T) {
	skipIfShort(t)
	n := startNUMANode(t)
	podScope, restricted, fullCores := singleNUMANode, singleNUMANode, singleNUMANode
	podScope.scope, restricted.policy = "pod", "restricted"
	fullCores.fullCoresOnly, fullCores.reservedCPUs, fullCores.hugepages = true, "0,4", 16
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a pinned container guards the huge pages", n.guardsHugepages},
		{"a pod too wide for one NUMA node is explained", n.explainsARejection},
		{"an init container's CPUs are not offered", n.leavesOutInitCPUs},
		{"equals NFD's object", n.equalsNFD},
		{"predicts the container scope", func(t *testing.T) { n.predicts(t, singleNUMANode, 1, 100) }},
		{"predicts the pod scope", func(t *testing.T) { n.predicts(t, podScope, 2, 100) }},
		{"predicts the policy restricted", func(t *testing.T) { n.predicts(t, restricted, 3, 40) }},
		{"follows other reserved CPUs and huge pages", func(t *testing.T) { n.followsARestart(t, fullCores) }},
		{"predicts full-pcpus-only", func(t *testing.T) { n.predicts(t, fullCores, 4, 30) }},
		{"the DaemonSet publishes the same", n.worksAsADaemonSet},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func startNUMANode(t *testing.T) *numaNode {
	source, err := tools.InCheckout(t.Context(), "test/harness/deviceplugin")
	must(t, err)
	plugin := filepath.Join(t.TempDir(), "deviceplugin")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", plugin, source)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err = tools.Output(build)
	must(t, err, vm.Install(t.Context(), plugin, "/usr/local/bin/deviceplugin"))

	t.Cleanup(func() {
		if t.Failed() {
			t.Log(sh(t, "journalctl -n 30 -u agent -u deviceplugin -u nfd-updater"))
		}
		sh(t, `systemctl stop agent deviceplugin nfd-updater || true
			rm -f `+numaSettingsFile+` /var/lib/kubelet/*_manager_state
			echo 0 >/proc/sys/vm/nr_hugepages`)
	})
	// An image takes minutes to import under emulation, so the agent runs as a service. Its token has the chart's rights and no node.
	installChart(t, "nodeSelector.none=none,confinement.enabled=false")
	must(t, plane.Pods(controlplane.Namespace).DeleteAll(t.Context()))
	config, err := plane.UnboundAgentConfig(t.Context())
	must(t, err)
	kubeconfig, err := plane.WriteKubeconfig("topology", config)
	must(t, err, vm.InstallKubeconfig(t.Context(), kubeconfig, "/run/agent.kubeconfig"))

	// With an earlier test's Node and sockets, the device plugin would start before the new kubelet listens.
	must(t, plane.Nodes().DeleteAll(t.Context()))
	sh(t, "rm -rf /var/lib/kubelet/device-plugins")

	n := &numaNode{}
	n.writeSettings(t, singleNUMANode)
	startKubelet(t)
	n.startDevicePlugin(t)
	sh(t, "systemd-run --collect --unit agent /usr/local/bin/hostfit agent --labels-only --topology --kubeconfig /run/agent.kubeconfig --node-name "+guest.NodeName)
	// This pod stands in for the agent's own, as the container in the shared pool that every node has.
	shared := guaranteedPod("shared", nil, corev1.ResourceRequirements{})
	shared.Namespace, shared.Spec.Volumes, shared.Spec.Containers[0].VolumeMounts = controlplane.Namespace, nil, nil
	_, err = plane.Pods(controlplane.Namespace).Create(t.Context(), shared)
	must(t, err)
	eventually(t, func() error {
		if shared, err = plane.Pods(controlplane.Namespace).Get(t.Context(), "shared"); err != nil {
			return err
		}
		return want(shared.Status.Phase == corev1.PodRunning, "the shared pod is %v", &shared.Status)
	})
	n.awaitCurrent(t)
	return n
}

// installChart installs or upgrades the chart with the topology on and no tuning.
func installChart(t *testing.T, values string) {
	chart, err := tools.InCheckout(t.Context(), "deploy/chart")
	must(t, err)
	_, err = plane.Helm(t.Context(), "upgrade", "--install", "hostfit", chart, "--namespace", controlplane.Namespace, "--create-namespace",
		"--force-conflicts", "--take-ownership", // An earlier test may have applied the plain manifest.
		"--set", "topology.enabled=true,labelsOnly=true,controller.replicas=0,"+values)
	must(t, err)
}

// worksAsADaemonSet shows that the pod's mounts and rights are enough, under the admission policy.
func (n *numaNode) worksAsADaemonSet(t *testing.T) {
	n.reconfigure(t, singleNUMANode)
	sh(t, "systemctl stop agent")
	must(t, topologies().Delete(t.Context(), guest.NodeName), plane.Pods(controlplane.Namespace).DeleteAll(t.Context()))
	importImage(t)
	installChart(t, "image.repository="+repository+",image.tag=old")
	n.awaitCurrent(t)
	n.leavesOutInitCPUs(t)
}

func (n *numaNode) explainsARejection(t *testing.T) {
	wide := guaranteedPod("wide", nil, resources("cpu=5 memory=64Mi"))
	equal(t, "kubelet's verdict", n.submit(t, wide), "TopologyAffinityError")
	n.awaitCurrent(t)
	answer, err := plane.Hostfit(t.Context(), "why", "pod/wide")
	must(t, err)
	mentions(t, answer, "Rejected by kubelet: TopologyAffinityError", "needs 5 CPUs on one NUMA node; node-0 has 2 free and node-1 has 4")
	n.remove(t, wide)

	eventually(t, func() error {
		report, err := plane.Reports().Get(t.Context(), guest.NodeName)
		if err != nil {
			return err
		}
		return want(report.Status.Facts.Kubelet.ReservedCPUs == "0-1" && len(report.Status.Problems) == 0,
			"the facts are %v, and the problems %v", report.Status.Facts.Kubelet, report.Status.Problems)
	})
}

func initContainerPod() *corev1.Pod {
	return guaranteedPod("init", []corev1.Container{initContainer(resources("cpu=3 memory=64Mi"), false)}, resources("cpu=1 memory=64Mi"))
}

func (n *numaNode) leavesOutInitCPUs(t *testing.T) {
	pod := initContainerPod()
	equal(t, "kubelet's verdict", n.submit(t, pod), admitted)
	equal(t, "free CPUs", available(n.awaitCurrent(t), "cpu"), []int64{2, 1})
	n.remove(t, pod)
	equal(t, "free CPUs", available(n.awaitCurrent(t), "cpu"), []int64{2, 4})
}

// guardsHugepages plans as the agent does under kubeadm, where it sees neither kubelet's settings nor its checkpoint.
func (n *numaNode) guardsHugepages(t *testing.T) {
	plan := "mount -t tmpfs none /var/lib/kubelet; mount -t tmpfs none /etc/kubernetes; " +
		commandLine("plan", profile("pages", "hugepages: [{size: 2Mi, total: 70}]")) + " 2>&1 || true"
	isGuarded := func() bool {
		return strings.Contains(sh(t, "unshare --mount bash -c "+guest.Quote(plan)), "Static memory manager will not start")
	}
	equal(t, "guarded with no Guaranteed pod", isGuarded(), false)
	pod := guaranteedPod("pinned", nil, resources("cpu=1 memory=64Mi"))
	pod.Spec.Volumes, pod.Spec.Containers[0].VolumeMounts = nil, nil
	equal(t, "kubelet's verdict", n.submit(t, pod), admitted)
	equal(t, "guarded with a Guaranteed pod", isGuarded(), true)
	n.remove(t, pod)
}

func (n *numaNode) equalsNFD(t *testing.T) {
	updater := os.Getenv(nfdUpdaterVariable)
	if updater == "" {
		t.Skip("set " + nfdUpdaterVariable + " to compare with NFD")
	}
	must(t, vm.Install(t.Context(), updater, "/usr/local/bin/nfd-topology-updater"))
	// NFD writes under another name, and is given the settings as one file since it does not read drop-ins.
	sh(t, `systemd-run --collect --unit nfd-updater -E NODE_NAME=nfd -E KUBERNETES_NAMESPACE=default /usr/local/bin/nfd-topology-updater \
		-kubeconfig /etc/kubernetes/kubeconfig -kubelet-config-uri file://`+numaSettingsFile+` -sleep-interval 5s`)
	defer sh(t, "systemctl stop nfd-updater")
	theirs := func(check func(*nrt.NodeResourceTopology) error) {
		t.Helper()
		eventually(t, func() error {
			object, err := topologies().Get(t.Context(), "nfd")
			if err != nil {
				return err
			}
			slices.SortFunc(object.Zones, func(a, b nrt.Zone) int { return cmp.Compare(a.Name, b.Name) })
			for _, zone := range object.Zones {
				slices.SortFunc(zone.Resources, func(a, b nrt.ZoneResource) int { return cmp.Compare(a.Name, b.Name) })
			}
			return check(object)
		})
	}
	compare := func() {
		t.Helper()
		ours := n.awaitCurrent(t)
		theirs(func(object *nrt.NodeResourceTopology) error {
			object.ObjectMeta = ours.ObjectMeta
			diff := gocmp.Diff(object, ours)
			return want(diff == "", "NFD's object (-) differs from hostfit's (+):\n%s", diff)
		})
	}

	compare()
	pods := []*corev1.Pod{
		guaranteedPod("devices", nil, resources("cpu=1 memory=256Mi "+widget+"=3")),
		guaranteedPod("huge", nil, resources("cpu=2 memory=128Mi hugepages-2Mi=32Mi"), resources("cpu=500m memory=64Mi "+widget+"=1")),
		guaranteedPod("sidecar", []corev1.Container{initContainer(resources("cpu=1 memory=64Mi"), true)}, resources("cpu=1 memory=64Mi")),
	}
	for _, pod := range pods {
		equal(t, pod.Name, n.submit(t, pod), admitted)
		compare()
	}
	for _, pod := range pods {
		n.remove(t, pod)
		compare()
	}

	pod := initContainerPod()
	equal(t, "kubelet's verdict", n.submit(t, pod), admitted)
	equal(t, "free CPUs", available(n.awaitCurrent(t), "cpu"), []int64{2, 1})
	theirs(func(object *nrt.NodeResourceTopology) error {
		return want(slices.Equal(available(object, "cpu"), []int64{2, 3}), "NFD offers the CPUs %v", available(object, "cpu"))
	})
	n.remove(t, pod)
}

// predicts asks `why` about seeded pods, submits each to kubelet and compares. Admitted pods stay for a while, so the node fills and empties.
func (n *numaNode) predicts(t *testing.T, settings kubeletSettings, seed uint64, count int) {
	n.reconfigure(t, settings)
	random, verdicts, audit := rand.New(rand.NewPCG(seed, 0)), map[string]int{}, plane.Audit()
	for i := range count {
		if len(n.pods) > random.IntN(4) {
			n.remove(t, n.pods[random.IntN(len(n.pods))])
		}
		object := n.awaitCurrent(t)
		pod := seededPod(fmt.Sprintf("seed%d-%d", seed, i), random)
		predicted, answer := predict(t, pod)
		verdict := n.submit(t, pod)
		if verdict != admitted {
			n.remove(t, pod)
		}
		if strings.HasPrefix(verdict, "OutOf") {
			verdict = outOfRoom
		}
		if verdicts[verdict]++; verdict != predicted {
			spec, _ := json.Marshal(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers))
			t.Errorf("%s: kubelet says %s, and why says %s\n%s\n%s\n%s", pod.Name, verdict, predicted, spec, answer, object.Annotations)
		}
		if (i+1)%25 == 0 {
			t.Logf("%d pods so far: %v", i+1, verdicts)
		}
	}
	n.removeAll(t)
	requests, err := audit.Requests()
	must(t, err)
	writes := requests.Writes().Where(func(r controlplane.Request) bool { return r.Resource == nrt.Resource.Resource })
	t.Logf("kubelet's verdicts: %v. The agent wrote the object %d times.", verdicts, len(writes))
	must(t, want(verdicts[admitted] > 0 && verdicts[admitted] < count, "the pods test only one outcome"))
}

// predict gives the verdict that `why` expects of kubelet.
func predict(t *testing.T, pod *corev1.Pod) (verdict, answer string) {
	manifest, err := json.Marshal(pod)
	file := filepath.Join(t.TempDir(), "pod.json")
	must(t, err, os.WriteFile(file, manifest, 0o600))
	answer, err = plane.Hostfit(t.Context(), "why", "-f", file, "-o", "json")
	var parsed struct {
		Fits     []string
		RuledOut []struct {
			Nodes     []string
			Obstacles []struct{ Kind, Key string }
		}
	}
	must(t, errors.Join(err, json.Unmarshal([]byte(answer), &parsed)))
	if slices.Contains(parsed.Fits, guest.NodeName) {
		return admitted, answer
	}
	// Kubelet asks its managers before it looks at the node's totals.
	for _, group := range parsed.RuledOut {
		for _, obstacle := range group.Obstacles {
			if obstacle.Kind == "numa" && slices.Contains(group.Nodes, guest.NodeName) {
				return obstacle.Key, answer
			}
		}
	}
	return outOfRoom, answer
}

func (n *numaNode) followsARestart(t *testing.T, settings kubeletSettings) {
	n.reconfigure(t, settings)
	object := n.awaitCurrent(t)
	equal(t, "free CPUs", available(object, "cpu"), []int64{3, 3})
	equal(t, "free huge pages", available(object, "hugepages-2Mi"), []int64{32 << 20, 32 << 20})
}
