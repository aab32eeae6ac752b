//go:build host

package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/k8stopologyawareschedwg/podfingerprint"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/cpuset"

	"hostfit.dev/hostfit/agent/topology/nrt"
	"hostfit.dev/hostfit/test/harness/controlplane"
	"hostfit.dev/hostfit/test/harness/guest"
)

const (
	numaSettingsFile = "/etc/kubernetes/kubelet.conf.d/50-numa.conf"

	// The device plugin offers two widgets on NUMA node 0 and three on node 1.
	widget, widgetNodes, widgets = "example.com/widget", "0 0 1 1 1", 5

	// The verdicts beside the reasons of kubelet's managers.
	admitted, outOfRoom = "admitted", "out of room"
)

// numaNode is the guest under kubelet's static policies, with the pods that a test has running there.
type numaNode struct {
	settings kubeletSettings
	pods     []*corev1.Pod
	// initCPUs is set from when a pod with an init container is admitted until the object has been seen without any.
	initCPUs bool
}

func topologies() controlplane.Objects[nrt.NodeResourceTopology] {
	return controlplane.Of[nrt.NodeResourceTopology](plane.Client, nrt.Resource.GroupVersion().String())
}

// writeSettings is for a kubelet that is not running. It would refuse to start on the managers' earlier state.
func (n *numaNode) writeSettings(t *testing.T, s kubeletSettings) {
	n.settings = s
	sh(t, fmt.Sprintf(`mkdir -p /etc/kubernetes/kubelet.conf.d
rm -f /var/lib/kubelet/*_manager_state
echo %d | tee /sys/devices/system/node/node*/hugepages/hugepages-2048kB/nr_hugepages
cat >%s <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cpuManagerPolicy: static
cpuManagerPolicyOptions: {full-pcpus-only: "%t"}
cpuManagerReconcilePeriod: 2s
reservedSystemCPUs: %q
memoryManagerPolicy: Static
topologyManagerPolicy: %s
topologyManagerScope: %s
systemReserved: {memory: 412Mi}
evictionHard: {memory.available: 100Mi}
reservedMemory: [{numaNode: 0, limits: {memory: 512Mi}}]
enableServer: true
address: 127.0.0.1
END`, s.hugepages, numaSettingsFile, s.fullCoresOnly, s.reservedCPUs, s.policy, s.scope))
}

func (*numaNode) startDevicePlugin(t *testing.T) {
	sh(t, `timeout 180 sh -c 'until [ -S /var/lib/kubelet/device-plugins/kubelet.sock ]; do sleep 0.2; done'
		systemd-run --collect --unit deviceplugin /usr/local/bin/deviceplugin `+widgetNodes)
}

// reconfigure restarts kubelet if the settings differ. The agent keeps running.
func (n *numaNode) reconfigure(t *testing.T, settings kubeletSettings) {
	if settings != n.settings {
		sh(t, "systemctl stop kubelet deviceplugin; rm -f /var/lib/kubelet/device-plugins/kubelet.sock")
		n.writeSettings(t, settings)
		sh(t, "systemctl start kubelet")
		n.startDevicePlugin(t)
	}
}

// submit binds a pod to the guest, and gives kubelet's verdict: admitted, or the reason for the rejection.
func (n *numaNode) submit(t *testing.T, pod *corev1.Pod) (verdict string) {
	t.Helper()
	_, err := plane.Pods("default").Create(t.Context(), pod)
	must(t, err)
	eventually(t, func() error {
		stored, err := plane.Pods("default").Get(t.Context(), pod.Name)
		if err != nil {
			return err
		}
		pod.UID = stored.UID
		if verdict = admitted; stored.Status.Phase == corev1.PodFailed {
			verdict = stored.Status.Reason
			return nil
		}
		// Kubelet holds an init container's memory until the next container starts.
		started := stored.Status.StartTime != nil && (len(pod.Spec.Volumes) > 0 || stored.Status.Phase == corev1.PodRunning)
		return want(started, "kubelet has not started %s: %v", pod.Name, &stored.Status)
	})
	if verdict == admitted {
		n.pods, n.initCPUs = append(n.pods, pod), n.initCPUs || hasInitContainer(pod)
	}
	return verdict
}

func (n *numaNode) remove(t *testing.T, pod *corev1.Pod) {
	must(t, plane.Pods("default").Delete(t.Context(), pod.Name))
	n.pods = slices.DeleteFunc(n.pods, func(other *corev1.Pod) bool { return other == pod })
}

func (n *numaNode) removeAll(t *testing.T) {
	for len(n.pods) > 0 {
		n.remove(t, n.pods[0])
	}
	n.awaitCurrent(t)
}

// awaitCurrent waits until the object agrees with kubelet's settings, with the pods that are there and with the Node.
func (n *numaNode) awaitCurrent(t *testing.T) (object *nrt.NodeResourceTopology) {
	t.Helper()
	eventually(t, func() error {
		var objectErr error
		object, objectErr = topologies().Get(t.Context(), guest.NodeName)
		agents, podsErr := plane.Pods(controlplane.Namespace).List(t.Context())
		registered, nodeErr := plane.Nodes().Get(t.Context(), guest.NodeName)
		if err := errors.Join(objectErr, podsErr, nodeErr); err != nil {
			return err
		}
		schedulers := podfingerprint.NewFingerprint(0)
		for _, agent := range agents {
			must(t, schedulers.AddPod(&agent))
		}
		held := corev1.ResourceList{}
		for _, pod := range n.pods {
			must(t, schedulers.AddPod(pod))
			addLastingRequests(held, pod)
		}
		details, _ := object.Details()
		settings := fmt.Sprint(object.Attribute(nrt.PolicyAttribute), object.Attribute(nrt.ScopeAttribute), details.FullCoresOnly)
		err := errors.Join(
			schedulers.Check(object.Attribute(podfingerprint.Attribute)),
			want(settings == fmt.Sprint(n.settings.policy, n.settings.scope, n.settings.fullCoresOnly), "the settings are %s", settings),
			want(registered.Status.Allocatable.Name(widget, "").Value() == widgets, "the Node has no widgets"),
			want(!slices.ContainsFunc(registered.Spec.Taints, func(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }), "the Node is tainted"),
		)
		// The zones must add up to the Node's allocatable, less what the pods hold.
		for _, name := range []corev1.ResourceName{"cpu", "memory", "hugepages-2Mi", widget} {
			free, offered, taken := int64(0), registered.Status.Allocatable[name], held[name]
			for _, amount := range available(object, string(name)) {
				free += amount
			}
			if name != "cpu" || !n.initCPUs {
				err = errors.Join(err, want(free == offered.Value()-taken.Value(), "%s: %d free, of %s less %s", name, free, &offered, &taken))
			}
		}
		if err == nil && n.initCPUs {
			err = n.agreesWithCheckpoint(t, object)
		}
		return err
	})
	n.initCPUs = slices.ContainsFunc(n.pods, hasInitContainer)
	return object
}

// agreesWithCheckpoint compares the free CPUs with the CPU manager's own file, which the agent cannot see.
func (n *numaNode) agreesWithCheckpoint(t *testing.T, object *nrt.NodeResourceTopology) error {
	var checkpoint struct {
		DefaultCPUSet string
		Entries       map[string]map[string]string
	}
	must(t, json.Unmarshal([]byte(sh(t, "cat /var/lib/kubelet/cpu_manager_state")), &checkpoint))
	shared, sharedErr := cpuset.Parse(checkpoint.DefaultCPUSet)
	reserved, reservedErr := cpuset.Parse(n.settings.reservedCPUs)
	details, _ := object.Details()
	free, freeErr := cpuset.Parse(strings.Join(slices.Concat(details.Zones["node-0"].FreeCores, details.Zones["node-1"].FreeCores), ","))
	must(t, sharedErr, reservedErr, freeErr)
	// Kubelet forgets an ended pod only at its next reconcile or admission. Until then its CPUs may pass for an init container's.
	for uid := range checkpoint.Entries {
		if !slices.ContainsFunc(n.pods, func(pod *corev1.Pod) bool { return string(pod.UID) == uid }) {
			return fmt.Errorf("kubelet still keeps CPUs for the pod %s, which has ended", uid)
		}
	}
	return want(free.Equals(shared.Difference(reserved)), "the object offers the CPUs %s, and kubelet's state is %v", free, checkpoint)
}

// addLastingRequests adds what a pod's containers and sidecars have for their own.
func addLastingRequests(sum corev1.ResourceList, pod *corev1.Pod) {
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), runsToItsEnd)
	for _, container := range slices.Concat(sidecars, pod.Spec.Containers) {
		for name, amount := range container.Resources.Limits {
			if total := sum[name]; amount.MilliValue()%1000 == 0 {
				total.Add(amount)
				sum[name] = total
			}
		}
	}
}

// available gives a resource's amount on each NUMA node that has it.
func available(object *nrt.NodeResourceTopology, name string) (amounts []int64) {
	for _, zone := range object.Zones {
		for _, r := range zone.Resources {
			if r.Name == name {
				amounts = append(amounts, r.Available.Value())
			}
		}
	}
	return amounts
}

// resources reads limits such as "cpu=2 memory=1Gi".
func resources(limits string) corev1.ResourceRequirements {
	list := corev1.ResourceList{}
	for limit := range strings.FieldsSeq(limits) {
		name, amount, _ := strings.Cut(limit, "=")
		list[corev1.ResourceName(name)] = resource.MustParse(amount)
	}
	return corev1.ResourceRequirements{Limits: list}
}

func initContainer(limits corev1.ResourceRequirements, sidecar bool) corev1.Container {
	if sidecar {
		return corev1.Container{Name: "sidecar", Image: guest.PauseImage, Resources: limits, RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}
	}
	return corev1.Container{Name: "init", Image: guest.PauseImage, Resources: limits, Command: []string{"/catatonit", "-V"}}
}

func runsToItsEnd(init corev1.Container) bool { return init.RestartPolicy == nil }

func hasInitContainer(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, runsToItsEnd)
}

// guaranteedPod is bound to the guest. Containers start slowly under emulation, so a pod with no init container waits
// for a volume that never comes. Kubelet admits it, and gives it its resources, all the same.
func guaranteedPod(name string, inits []corev1.Container, containers ...corev1.ResourceRequirements) *corev1.Pod {
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "default"},
		Spec: corev1.PodSpec{NodeName: guest.NodeName, HostNetwork: true, AutomountServiceAccountToken: new(false), InitContainers: inits},
	}
	for i, limits := range containers {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: fmt.Sprint("app", i), Image: guest.PauseImage, Resources: limits})
	}
	if !hasInitContainer(pod) {
		pod.Spec.Volumes = []corev1.Volume{{Name: "missing", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/missing", Type: new(corev1.HostPathDirectory)}}}}
		pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "missing", MountPath: "/missing"}}
	}
	return pod
}

// seededPod draws requests around the size of a NUMA node, which has 2 or 4 free CPUs, under 2 GiB and 2 or 3 widgets.
func seededPod(name string, random *rand.Rand) *corev1.Pod {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	draw := func() corev1.ResourceRequirements {
		if small := random.IntN(2) == 0; small {
			return resources(fmt.Sprintf("cpu=%s memory=%s %s", oneOf("100m", "1", "1"), oneOf("64Mi", "256Mi", "700Mi"), oneOf("", "", widget+"=1")))
		}
		return resources(fmt.Sprintf("cpu=%s memory=%s %s %s",
			oneOf("100m", "500m", "1", "1", "1", "1", "2", "2", "2", "3", "4", "5"),
			oneOf("64Mi", "64Mi", "64Mi", "128Mi", "128Mi", "256Mi", "256Mi", "512Mi", "900Mi", "1500Mi", "2100Mi"),
			oneOf("", "", "", "", "", "", "hugepages-2Mi=16Mi", "hugepages-2Mi=48Mi"),
			oneOf("", "", "", "", widget+"=1", widget+"=1", widget+"=2", widget+"=3")))
	}
	var inits []corev1.Container
	for _, sidecar := range []bool{true, false} {
		if random.IntN(7) == 0 {
			inits = append(inits, initContainer(draw(), sidecar))
		}
	}
	random.Shuffle(len(inits), func(i, j int) { inits[i], inits[j] = inits[j], inits[i] })
	containers := []corev1.ResourceRequirements{draw()}
	for len(containers) < 3 && random.IntN(3) == 0 {
		containers = append(containers, draw())
	}
	return guaranteedPod(name, inits, containers...)
}
