package knobs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"hostfit.dev/hostfit/hostpaths"
	"hostfit.dev/hostfit/tuning/spec"
)

// kubeletRunsStatic reports whether there are signs that kubelet has the Static memory manager. It looks at every
// process, so it is only for when huge pages are about to change.
func kubeletRunsStatic(root *hostpaths.Root) bool {
	kubelets := kubeletCommandLines(root)
	inDoubt := len(kubelets) == 0
	for _, arguments := range kubelets {
		policy, known := memoryPolicyOf(root, arguments)
		if policy == staticMemoryPolicy {
			return true
		}
		inDoubt = inDoubt || !known
	}
	return inDoubt && pinsContainerMemory(root)
}

// kubeletCommandLines finds none with k3s, and several on a host that also runs nodes in containers.
func kubeletCommandLines(root *hostpaths.Root) (found [][]string) {
	entries, _ := root.List("proc")
	for _, pid := range slices.DeleteFunc(entries, func(name string) bool { return !spec.IsCount(name) }) {
		read := func(name string) string {
			text, _ := root.Read("proc/" + pid + "/" + name) // The process may have ended.
			return text
		}
		// Any user can give a process that name.
		if read("comm") == "kubelet" && strings.Contains(read("status"), "\nUid:\t0\t") {
			found = append(found, strings.Split(read("cmdline"), "\x00"))
		}
	}
	return found
}

// memoryPolicyOf follows kubelet's own order: its file, then the drop-ins by name, then its flag. The policy may be
// unknown if a file cannot be read, as one in /var/lib/kubelet cannot from the agent's pod.
func memoryPolicyOf(root *hostpaths.Root, arguments []string) (policy string, known bool) {
	files := []string{flagValue(arguments, "--config")}
	if dir := flagValue(arguments, "--config-dir"); path.IsAbs(dir) {
		names, _ := root.List(path.Clean(dir)[1:])
		for _, name := range names {
			if path.Ext(name) == ".conf" {
				files = append(files, path.Join(dir, name))
			}
		}
	}
	allRead := true
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return file == "" }) {
		var settings struct {
			Policy string `json:"memoryManagerPolicy"`
		}
		data, err := root.ReadFile(strings.TrimPrefix(path.Clean(file), "/"))
		if path.IsAbs(file) && err == nil && yaml.Unmarshal(data, &settings) == nil {
			policy = cmp.Or(settings.Policy, policy)
		} else {
			allRead = false
		}
	}
	policy = cmp.Or(flagValue(arguments, "--memory-manager-policy"), policy)
	return policy, policy != "" || allRead
}

// pinsContainerMemory reports whether a Guaranteed pod's container is bound to some NUMA nodes' memory, which is what
// the Static policy does to each of them. Under cgroup v2 the file is otherwise empty.
func pinsContainerMemory(root *hostpaths.Root) bool {
	return len(root.ContainerSettings(hostpaths.GuaranteedPods, "cpuset.mems")) > 0
}

// flagValue gives the last value of a flag, written as "--name=value" or as two arguments.
func flagValue(arguments []string, name string) (value string) {
	for i, argument := range arguments {
		if rest, found := strings.CutPrefix(argument, name+"="); found {
			value = rest
		} else if argument == name && i+1 < len(arguments) {
			value = arguments[i+1]
		}
	}
	return value
}
